-- Nexmark 1, currency conversion: each bid in euros.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT auction, bidder, 0.908 * price AS price, date_time, extra FROM bid;
