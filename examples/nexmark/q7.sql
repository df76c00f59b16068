-- Nexmark 7, highest bid: the highest of each 10 s.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT * EXCLUDE (window_start, window_end)
FROM TUMBLE(bid, date_time, INTERVAL '10' SECOND)
QUALIFY rank() OVER (PARTITION BY window_start ORDER BY price DESC) = 1;
