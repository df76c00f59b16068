-- Made-up sensor readings are read on one node, filtered on a second and printed by a third.
CREATE TABLE readings WITH (path = 'readings.csv', node = 'ingest');
CREATE TABLE alerts WITH (type = 'stdout', node = 'collect');

CREATE VIEW hot WITH (node = 'work') AS
  SELECT taken, upper(site) AS site, round(celsius * 9 / 5 + 32) AS fahrenheit
  FROM readings WHERE celsius > 60;

INSERT INTO alerts SELECT * FROM hot;
