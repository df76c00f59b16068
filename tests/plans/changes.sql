-- Changes pass through a lookup and two aggregates, to a table with a key.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
CREATE TABLE leaders (PRIMARY KEY (bids)) WITH (type = 'discard');
SET runtime.state_ttl = '1h';
CREATE VIEW counted AS SELECT auction, count(*) AS bids FROM bid GROUP BY auction;
INSERT INTO leaders
SELECT bids, min(auction) AS auction FROM counted JOIN (VALUES (1), (2)) v(bids) USING (bids) GROUP BY bids;
SELECT auction FROM counted ORDER BY bids DESC LIMIT 3 OFFSET 1;
