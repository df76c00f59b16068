-- Nexmark 12, processing time windows: each bidder's bids in ten seconds of the clock.
CREATE TABLE bid (received AS arrival_time())
WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT bidder, count(*) AS bids, window_start, window_end
FROM TUMBLE(bid, received, INTERVAL '10' SECOND)
GROUP BY bidder, window_start, window_end;
