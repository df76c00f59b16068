-- Nexmark 5, hot items: every 2 s, the auctions with the most bids in the last 10 s.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT window_start, window_end, auction, count(*) AS num
FROM HOP(bid, date_time, INTERVAL '2' SECOND, INTERVAL '10' SECOND)
GROUP BY window_start, window_end, auction
QUALIFY rank() OVER (PARTITION BY window_start ORDER BY num DESC) = 1;
