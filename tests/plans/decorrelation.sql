-- A semi join, an anti join, and a left join with one aggregate for all the outer rows.
SELECT name, (SELECT count(*) FROM 'orders.csv' WHERE shop = s.id) AS orders
FROM 'shops.csv' s
WHERE city IN (SELECT id FROM 'cities.csv') AND NOT EXISTS (FROM 'items.csv' i WHERE i.id > s.id);
