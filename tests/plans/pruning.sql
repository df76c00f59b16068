-- What the result does not need is not computed, and no window is assigned.
CREATE VIEW wide AS
  SELECT *, upper(shop::VARCHAR) AS loud, sum(total) OVER (PARTITION BY shop) AS of_shop
  FROM TUMBLE('orders.csv', placed, INTERVAL 1 HOUR);
SELECT id, total + 1 AS more FROM wide;
