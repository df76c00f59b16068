-- Nexmark 4, average price for a category: the mean winning price of each category.
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction', events = 1000000);
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

WITH winning AS (
  SELECT a.category, max(b.price) AS price
  FROM auction a JOIN bid b ON b.auction = a.id AND b.date_time BETWEEN a.date_time AND a.expires
  GROUP BY a.category, a.id)
SELECT category, avg(price) AS mean_price FROM winning GROUP BY category
EMIT CHANGES;
