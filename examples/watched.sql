-- A live query on three nodes, to watch with --ui or swell top. One of its steps cannot keep up.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', rate = 400000, node = 'ingest');
CREATE TABLE out WITH (type = 'discard', node = 'collect');

CREATE VIEW tagged WITH (node = 'work') AS
  SELECT date_time, price, regexp_replace(url, '[a-z]+', 'x', 'g') AS shape FROM bid;

CREATE VIEW totals WITH (node = 'collect') AS
  SELECT window_start, shape, count(*) AS bids, max(price) AS highest
  FROM TUMBLE(tagged, date_time, INTERVAL '1' SECOND) GROUP BY ALL;

INSERT INTO out SELECT * FROM totals;
