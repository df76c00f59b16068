-- Each minute's error rate and p95, from an nginx log whose lines end in $request_time.
SELECT window_start AS minute, count(*) AS requests,
       avg((status >= 500)::INT) AS error_rate,
       approx_quantile(request_time, 0.95) AS p95
FROM TUMBLE(read_nginx('access.log', follow = true, time.column = 'time', time.delay = '5s'),
            time, INTERVAL 1 MINUTE)
GROUP BY ALL;
