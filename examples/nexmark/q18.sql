-- Nexmark 18, last bid: each bidder's last bid on each auction.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT auction, bidder, price, channel, url, date_time, extra
FROM (SELECT *, row_number() OVER (PARTITION BY bidder, auction ORDER BY date_time DESC) AS place FROM bid) ranked
WHERE place = 1
EMIT CHANGES;
