-- Nexmark 19, auction top ten: each auction's ten highest bids.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT auction, bidder, price, channel, url, date_time, extra, place
FROM (SELECT *, row_number() OVER (PARTITION BY auction ORDER BY price DESC, date_time) AS place FROM bid) ranked
WHERE place <= 10
EMIT CHANGES;
