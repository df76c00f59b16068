-- Nexmark 14, calculation: large bids, by the time of day.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT auction, bidder, price * CAST(0.908 AS DECIMAL(4, 3)) AS euros,
       CASE WHEN hour(date_time) BETWEEN 8 AND 18 THEN 'day' WHEN hour(date_time) IN (7, 19) THEN 'twilight' ELSE 'night' END AS light,
       date_time, extra, length(extra) - length(replace(extra, 'c', '')) AS cs
FROM bid WHERE price * CAST(0.908 AS DECIMAL(4, 3)) > 1000000 AND price * CAST(0.908 AS DECIMAL(4, 3)) < 50000000;
