-- An as-of join, a running total and the first row of each key, all in order of time.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction');
SELECT * FROM (
  SELECT bidder, b.date_time, sum(price) OVER (PARTITION BY seller ORDER BY b.date_time) AS so_far
  FROM bid b ASOF JOIN auction a ON b.auction = a.id AND b.date_time >= a.date_time)
QUALIFY row_number() OVER (PARTITION BY bidder ORDER BY date_time) = 1;
