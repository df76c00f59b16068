-- Nexmark 20, expand bids: the bids of one category, with their auctions.
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction', events = 1000000);
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.date_time AS placed, b.extra AS bid_extra,
       a.item_name, a.description, a.initial_bid, a.reserve, a.date_time AS opened, a.expires, a.seller, a.category, a.extra
FROM bid b JOIN auction a ON a.id = b.auction WHERE a.category = 10
EMIT CHANGES;
