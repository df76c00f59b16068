-- A rank and a short ORDER BY each keep only the rows that may be wanted.
SELECT shop, total FROM 'orders.csv'
QUALIFY row_number() OVER (PARTITION BY shop ORDER BY total DESC) <= 3
ORDER BY total LIMIT 5;
