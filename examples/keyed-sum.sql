-- A count and a sum for each of 10,000 keys in each minute, at 100,000 rows to a second of event time.
CREATE TABLE load (made AS make_timestamp(seq * 10), WATERMARK FOR made AS made)
  WITH (type = 'generate', tuples = 100000000, tuple_bytes = 24);
CREATE TABLE out WITH (type = 'measure');

INSERT INTO out
  SELECT window_start, window_end, seq * 7919 % 10000 AS key, count(*) AS n, sum(value) AS value
  FROM TUMBLE(load, made, INTERVAL '1' MINUTE) GROUP BY ALL;
