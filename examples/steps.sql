-- One process whose load steps up and down. With two cores or more, --log-level debug shows a queue
-- start and stop spinning.
SET runtime.power.percent_per_percent = 5;

CREATE TABLE load WITH (
  type = 'generate',
  tuple_bytes = 512,
  rate = [{'rate': 1000, 'for': '1s'}, {'for': '4s'}, {'rate': 1000, 'for': '1s'}]
);
CREATE TABLE out WITH (type = 'measure');

INSERT INTO out SELECT * FROM load WHERE seq < 10;
