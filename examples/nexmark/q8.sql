-- Nexmark 8, new users: those who opened an auction in the same 10 s in which they joined.
CREATE TABLE person WITH (type = 'nexmark', stream = 'person', events = 1000000);
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction', events = 1000000);

WITH joined AS (
  SELECT DISTINCT window_start, id, name FROM TUMBLE(person, date_time, INTERVAL '10' SECOND)
), sellers AS (
  SELECT DISTINCT window_start, seller FROM TUMBLE(auction, date_time, INTERVAL '10' SECOND)
)
SELECT id, name, joined.window_start
FROM joined JOIN sellers ON id = seller AND joined.window_start = sellers.window_start;
