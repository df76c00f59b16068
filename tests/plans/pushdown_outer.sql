-- WHERE on the right side stays above a left join, and so does a cast that may fail.
SELECT o.id FROM 'orders.csv' o LEFT JOIN 'shops.csv' s ON o.shop = s.id AND s.city = 1 AND o.item = 2
WHERE s.name IS NULL AND o.total > 5 AND o.code::VARCHAR::DATE IS NOT NULL;
