-- What each article has sold, from orders that each hold a list of items.
CREATE TABLE orders (items STRUCT(sku VARCHAR, quantity BIGINT, price DECIMAL(9, 2))[])
  WITH (path = 'orders.jsonl', infer = true);

SELECT item.sku, sum(item.quantity) AS sold, sum(item.price * item.quantity) AS revenue
FROM orders, unnest(items) AS item
GROUP BY ALL ORDER BY revenue DESC;
