-- Changes that end, and that nobody has asked for, become their final table first.
CREATE TABLE accounts WITH (path = 'accounts.csv', changes = 'swell');
SELECT branch, sum(balance) FROM accounts GROUP BY branch;
