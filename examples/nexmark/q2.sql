-- Nexmark 2, selection: the bids on a few auctions.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT auction, price FROM bid WHERE auction % 123 = 0;
