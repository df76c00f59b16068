-- Nexmark 15, bidding statistics: each day's bids, bidders and auctions, in three bands of price.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT strftime(date_time, '%Y-%m-%d') AS on_day,
       count(*) AS bids,
       count(*) FILTER (WHERE price < 10000) AS low_bids,
       count(*) FILTER (WHERE price BETWEEN 10000 AND 999999) AS middle_bids,
       count(*) FILTER (WHERE price > 999999) AS high_bids,
       count(DISTINCT bidder) AS bidders,
       count(DISTINCT bidder) FILTER (WHERE price < 10000) AS low_bidders,
       count(DISTINCT bidder) FILTER (WHERE price BETWEEN 10000 AND 999999) AS middle_bidders,
       count(DISTINCT bidder) FILTER (WHERE price > 999999) AS high_bidders,
       count(DISTINCT auction) AS auctions,
       count(DISTINCT auction) FILTER (WHERE price < 10000) AS low_auctions,
       count(DISTINCT auction) FILTER (WHERE price BETWEEN 10000 AND 999999) AS middle_auctions,
       count(DISTINCT auction) FILTER (WHERE price > 999999) AS high_auctions
FROM bid GROUP BY strftime(date_time, '%Y-%m-%d')
EMIT CHANGES;
