-- The filter chain of Akram and Bilas: a generator, two filters that pass everything, and a sink.
CREATE TABLE load WITH (type = 'generate', tuples = 20000000, tuple_bytes = 128, node = 'generator');
CREATE VIEW first WITH (node = 'a') AS SELECT * FROM load WHERE value < 1000;
CREATE VIEW second WITH (node = 'b') AS SELECT * FROM first WHERE value < 1000;
CREATE TABLE out WITH (type = 'measure', node = 'sink');

INSERT INTO out SELECT * FROM second;
