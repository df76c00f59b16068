-- With no window, a live aggregate is warned of.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid');
SELECT auction, max(price) FROM bid GROUP BY auction;
