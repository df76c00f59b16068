# Alert rules for Prometheus. Fit the thresholds to your query.
groups:
  - name: swell
    rules:
      - alert: SwellIsBehind
        expr: swell_source_lag_seconds > 60
        for: 5m
        annotations:
          summary: "Source {{ $labels.source }} of {{ $labels.query }} is {{ $value | humanizeDuration }} behind"
      - alert: SwellBacklogGrows
        expr: deriv(swell_source_backlog_rows[10m]) > 0 and swell_source_backlog_rows > 100000
        for: 10m
        annotations:
          summary: "Source {{ $labels.source }} of {{ $labels.query }} reads more slowly than rows come"
      - alert: SwellOperatorIsSaturated
        expr: rate(swell_operator_busy_seconds_total[5m]) > 0.9
        for: 10m
        annotations:
          summary: "Operator {{ $labels.operator }} of {{ $labels.query }} has no time to spare"
      - alert: SwellIsSlow
        expr: histogram_quantile(0.99, rate(swell_sink_latency_seconds_bucket[5m])) > 30
        for: 5m
        annotations:
          summary: "Rows are over 30 s old when they reach sink {{ $labels.sink }} of {{ $labels.query }}"
      - alert: SwellLeavesRowsOut
        expr: increase(swell_source_bad_rows_total[10m]) > 0 or increase(swell_source_late_rows_total[10m]) > 0
        annotations:
          summary: "Source {{ $labels.source }} of {{ $labels.query }} has had bad or late rows"
      # A quiet query takes no checkpoints, so age alone is no fault.
      - alert: SwellCheckpointsHaveStopped
        expr: >-
          swell_checkpoint_age_seconds > 300
          and on (query) sum by (query) (rate(swell_source_rows_total[5m])) > 0
        for: 1m
        annotations:
          summary: "{{ $labels.query }} reads rows but completes no checkpoint"
      - alert: SwellNodeIsDown
        expr: swell_running == 0 or up{job="swell"} == 0
        for: 2m
        annotations:
          summary: "A node of Swell is not running"
