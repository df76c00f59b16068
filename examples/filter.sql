-- Prints the rows of a CSV or JSON file that meet a condition. Change the file with --set.
CREATE TABLE readings WITH (path = 'readings.csv');

SELECT * FROM readings WHERE true;
