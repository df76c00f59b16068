-- The view is computed once. Its table cannot be both the stream and the table of a lookup.
CREATE TABLE copy WITH (type = 'discard');
CREATE VIEW totals AS SELECT shop, sum(total) AS total FROM 'orders.csv' GROUP BY shop;
INSERT INTO copy FROM totals;
SELECT shop FROM totals WHERE total > (SELECT avg(total) FROM totals);
