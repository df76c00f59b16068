-- The bounds become the join's reach. The pairs can still be grouped by either time.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction');
SELECT window_start, max(price) FROM TUMBLE((
  SELECT a.date_time, price FROM auction a JOIN bid b
  ON b.auction = a.id AND b.date_time BETWEEN a.date_time - INTERVAL 1 SECOND AND a.date_time + INTERVAL 1 MINUTE
), date_time, INTERVAL 1 HOUR) GROUP BY ALL;
