-- Nexmark 9, winning bids: each auction with its winning bid.
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction', events = 1000000);
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT id, item_name, description, initial_bid, reserve, opened, expires, seller, category, extra, bidder, price, placed, bid_extra
FROM (
  SELECT a.id, a.item_name, a.description, a.initial_bid, a.reserve, a.date_time AS opened, a.expires, a.seller, a.category,
         a.extra, b.bidder, b.price, b.date_time AS placed, b.extra AS bid_extra,
         row_number() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.date_time) AS place
  FROM auction a JOIN bid b ON b.auction = a.id AND b.date_time BETWEEN a.date_time AND a.expires) ranked
WHERE place = 1
EMIT CHANGES;
