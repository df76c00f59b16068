-- Nexmark 22, URL directories: the folders of a bid's address.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT auction, bidder, price, channel,
       split_part(url, '/', 4) AS folder1, split_part(url, '/', 5) AS folder2, split_part(url, '/', 6) AS folder3
FROM bid;
