-- Nexmark 21, add channel id: the number of a bid's channel.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT * FROM (
  SELECT auction, bidder, price, channel,
         CASE lower(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
              ELSE regexp_extract(url, 'channel_id=([^&]*)', 1) END AS channel_id
  FROM bid) numbered
WHERE channel_id <> '';
