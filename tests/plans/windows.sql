-- Sliding windows are sliced, even past a filter. Their results are ranked a window at a time.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
SELECT window_end, auction, count(*) AS bids
FROM HOP(bid, date_time, INTERVAL 2 SECOND, INTERVAL 10 SECOND) WHERE price > 100
GROUP BY ALL QUALIFY rank() OVER (PARTITION BY window_end ORDER BY bids DESC) <= 3;
