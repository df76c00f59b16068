-- Each condition goes to its own side, and through the grouping if it is on a key.
SELECT * FROM (
  SELECT shop, name, sum(total) AS total
  FROM 'orders.csv' o JOIN 'shops.csv' s ON o.shop = s.id AND s.city = 1
  WHERE o.total > 5 GROUP BY ALL)
WHERE name <> 'North' AND total > 100;
