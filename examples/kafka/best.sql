-- Each second's best bid. Without `until`, it would go on for as long as bids come.
CREATE TABLE bids (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time - INTERVAL 1 SECOND
) WITH (type = 'kafka', brokers = '${BROKERS}', topic = 'bids', until = 'latest');

CREATE TABLE best WITH (
  type = 'kafka', brokers = '${BROKERS}', topic = 'best',
  properties = {'allow.auto.create.topics': true}
);

INSERT INTO best
SELECT window_start AS second, count(*) AS bids, max(price) AS price
FROM TUMBLE(TABLE bids, DESCRIPTOR(date_time), INTERVAL 1 SECOND)
GROUP BY window_start;
