-- Nexmark 10, log to the file system: every bid, with its day and its minute.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);
CREATE TABLE logged WITH (path = 'bids.csv');

INSERT INTO logged
SELECT auction, bidder, price, date_time, extra,
       strftime(date_time, '%Y-%m-%d') AS on_day, strftime(date_time, '%H:%M') AS at_minute
FROM bid;
