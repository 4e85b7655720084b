# These expect a scrape job named stocklock.
groups:
  - name: stocklock
    rules:
      - alert: StocklockNodeDown
        expr: up{job="stocklock"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
      - alert: StocklockNoNodes
        expr: absent(up{job="stocklock"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No node answers scrapes."
      - alert: StocklockFailingRequests
        expr: sum(rate(stocklock_http_requests_total{status=~"5.."}[5m])) / sum(rate(stocklock_http_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of requests fail. Check the database, its disk and the lock store."
      - alert: StocklockOverloaded
        expr: sum by (instance) (rate(stocklock_problems_total{code="overloaded"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is turning requests away because its queue is full."
      - alert: StocklockSlowCommits
        expr: histogram_quantile(0.99, sum by (le) (rate(stocklock_commit_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The slowest commits take over half a second. Check the database."
      - alert: StocklockLateExpiry
        expr: histogram_quantile(0.99, sum by (le) (rate(stocklock_expiry_lag_seconds_bucket[5m]))) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Holds end over 2 s late. Check the lock store, whose leases are the alarm."
      - alert: StocklockOrdersWaitOnLocks
        expr: sum(stocklock_lock_waiters) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Requests keep waiting for a locked product. `stocklock locks` shows the holder."
      - alert: StocklockWebhookFailing
        expr: max by (webhook) (stocklock_webhook_failures) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Webhook {{ $labels.webhook }} is failing, and its events cannot be pruned."
