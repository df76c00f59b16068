-- Nexmark 17, auction statistics: each auction's day.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT auction, strftime(date_time, '%Y-%m-%d') AS on_day,
       count(*) AS bids,
       count(*) FILTER (WHERE price < 10000) AS low_bids,
       count(*) FILTER (WHERE price BETWEEN 10000 AND 999999) AS middle_bids,
       count(*) FILTER (WHERE price > 999999) AS high_bids,
       min(price) AS lowest, max(price) AS highest, avg(price) AS mean_price, sum(price) AS total
FROM bid GROUP BY auction, strftime(date_time, '%Y-%m-%d')
EMIT CHANGES;
