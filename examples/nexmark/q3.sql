-- Nexmark 3, local item suggestion: who sells in one category, in three states.
CREATE TABLE person WITH (type = 'nexmark', stream = 'person', events = 1000000);
CREATE TABLE auction WITH (type = 'nexmark', stream = 'auction', events = 1000000);

SELECT p.name, p.city, p.state, a.id
FROM auction a JOIN person p ON p.id = a.seller
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')
EMIT CHANGES;
