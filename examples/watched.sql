-- A live query on three nodes, to watch with --ui or swell top. One of its steps cannot keep up.
CREATE TABLE visits WITH (type = 'generate', rate = 6000000, node = 'ingest');
CREATE TABLE out WITH (type = 'measure', node = 'collect');

CREATE VIEW hashed WITH (node = 'work') AS
  SELECT *, md5(seq::VARCHAR) AS visitor FROM visits WHERE value % 10 > 0;

CREATE VIEW sampled WITH (node = 'collect') AS FROM hashed WHERE visitor LIKE '00%';

INSERT INTO out FROM sampled;
