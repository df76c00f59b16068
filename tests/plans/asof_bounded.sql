-- Keys and times of any type are sorted together.
SELECT o.id, s.name FROM 'orders.csv' o ASOF JOIN 'shops.csv' s ON o.shop <= s.id;
