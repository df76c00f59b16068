-- The Yahoo streaming benchmark: views of each campaign's ads in each 10 s. The events are made
-- from a generator's tuples, a million to each second of event time, and are not parsed from JSON.
CREATE TABLE load (event_time AS make_timestamp(seq), WATERMARK FOR event_time AS event_time)
  WITH (type = 'generate', tuples = 30000000, tuple_bytes = 24);

CREATE VIEW events AS
  SELECT event_time, value AS ad_id,
         CASE seq % 3 WHEN 0 THEN 'view' WHEN 1 THEN 'click' ELSE 'purchase' END AS event_type
  FROM load;

SELECT window_start, window_end, campaign_id, count(*) AS views
FROM TUMBLE(events, event_time, INTERVAL '10' SECOND) JOIN 'ads.csv' USING (ad_id)
WHERE event_type = 'view'
GROUP BY ALL;
