-- Nexmark 6, average selling price by seller: each seller's mean over their last ten winning bids.
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction', events = 1000000);
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

WITH winning AS (
  SELECT a.seller, b.price, b.date_time
  FROM auction a JOIN bid b ON b.auction = a.id AND b.date_time BETWEEN a.date_time AND a.expires
  QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.date_time) = 1)
SELECT seller, avg(price) OVER (PARTITION BY seller ORDER BY date_time ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS mean_price
FROM winning
EMIT CHANGES;
