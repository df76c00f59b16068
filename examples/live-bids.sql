-- A made-up auction site sends 10,000 events a second. Each row comes as its second ends, and the
-- LIMIT stops the stream.
CREATE TABLE bids WITH (type = 'nexmark', stream = 'bid', rate = 10000);

SELECT window_start AS second, count(*) AS bids, count(DISTINCT bidder) AS bidders, max(price) AS best
FROM TUMBLE(bids, date_time, INTERVAL 1 SECOND)
GROUP BY ALL
LIMIT 5;
