-- A view's steps stay on its nodes, and the aggregate is split.
SET runtime.parallel = ['b', 'c'];
CREATE TABLE orders WITH (path = 'orders.csv', node = 'a');
CREATE VIEW large WITH (node = 'b') AS FROM orders WHERE total > 10;
SELECT shop, count(*) FROM large WHERE item = 1 GROUP BY shop;
