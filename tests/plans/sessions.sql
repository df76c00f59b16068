-- Sessions, and then their number in each day.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
SELECT date_trunc('day', window_end) AS day, count(*) FROM (
  SELECT window_end FROM SESSION(bid PARTITION BY bidder, date_time, INTERVAL 10 SECOND)
  GROUP BY bidder, window_end)
GROUP BY day;
