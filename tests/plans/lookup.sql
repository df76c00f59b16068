-- A live input is the stream, wherever it is written, and keeps its time.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
SELECT window_end, kind, count(*)
FROM 'items.csv' i JOIN TUMBLE(bid, date_time, INTERVAL 1 MINUTE) b ON i.id = b.auction % 3 GROUP BY ALL;
