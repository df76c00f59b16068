-- Equal windows.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction');
SELECT a.id, b.price FROM TUMBLE(auction, date_time, INTERVAL 10 SECOND) a
FULL JOIN TUMBLE(bid, date_time, INTERVAL 10 SECOND) b
ON a.id = b.auction AND a.window_start = b.window_start AND a.window_end = b.window_end;
