-- Nexmark 0, pass-through: the cost of the engine alone.
CREATE TABLE bid WITH (type = 'nexmark', stream = 'bid', events = 1000000);

SELECT * FROM bid;
