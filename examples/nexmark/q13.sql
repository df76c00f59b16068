-- Nexmark 13, bounded side input join: bids with a label from a file.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);
CREATE TABLE labels WITH (path = 'labels.csv');

SELECT b.auction, b.bidder, b.price, b.date_time, l.label FROM bid b JOIN labels l ON l.id = b.auction % 10;
