-- As written, this starts with two cross products. The largest table is the stream.
SELECT country, kind, total
FROM 'cities.csv' c, 'items.csv' i, 'shops.csv' s, 'orders.csv' o
WHERE c.id = s.city AND s.id = o.shop AND i.id = o.item;
