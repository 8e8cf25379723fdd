# Alerting rules for Prometheus: name this file under rule_files. See docs/operate/monitoring.md.
# Every replica reports what is in the shared database, so those rules take the max over replicas.
groups:
  - name: skep
    rules:
      - alert: SkepDown
        expr: up{job=~".*skep.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
      - alert: SkepAbsent
        expr: absent(skep_thrift_connections)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Skep server is being scraped. Engines may have no metastore.
      - alert: SkepDatabaseDown
        expr: skep_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from PostgreSQL within a second. Run skep doctor."
      - alert: SkepCallsFailing
        # A missing table or a lost commit race is the caller's business, and does not count.
        expr: |
          sum by (namespace, job) (rate(skep_thrift_errors_total{reason=~"unavailable|outcome_unknown|internal_error"}[5m]))
            / sum by (namespace, job) (rate(skep_thrift_call_duration_seconds_count[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of Thrift calls fail through no fault of their own. The log says why.
      - alert: SkepHttpFailing
        expr: |
          sum by (namespace, job) (rate(skep_http_errors_total{status=~"5.."}[5m]))
            / sum by (namespace, job) (rate(skep_http_request_duration_seconds_count[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of HTTP requests end in a server error.
      - alert: SkepCallsSlow
        expr: |
          histogram_quantile(0.9, sum by (namespace, job, le) (rate(skep_thrift_call_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A tenth of Thrift calls take more than a second. Look for "slow call" in the log.
      - alert: SkepPoolExhausted
        expr: skep_pool_waiting > 0 and skep_database_up == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Calls on {{ $labels.instance }} wait for connections. See skep.database.pool.size."
      - alert: SkepMemoryExhausted
        expr: rate(skep_memory_refusals_total{reason="busy"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Calls on {{ $labels.instance }} are refused for want of memory. Raise its -Xmx, or add a replica."
      - alert: SkepThreadsExhausted
        expr: skep_thrift_calls_waiting > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Calls on {{ $labels.instance }} wait for threads. Add a replica."
      - alert: SkepLockBlocking
        expr: |
          max by (namespace, job) (skep_locks_oldest_seconds) > 600
            and max by (namespace, job) (skep_locks_waiting) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A lock has been held for ten minutes, and others wait. Run skep locks.
      - alert: SkepRowLocked
        expr: increase(skep_waits_refused_total{for="row_lock"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Calls were refused because a row stayed locked. Look for an old transaction in pg_stat_activity.
      - alert: SkepEventReadersLagging
        expr: max by (namespace, job) (skep_events_read_lag_seconds_max) > 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A reader of the notification log is more than an hour behind.
      - alert: SkepLoadsWaiting
        expr: max by (namespace, job) (skep_loads_oldest_queued_seconds) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A load has waited for half an hour. Add workers, or check that there are any.
      - alert: SkepLoadsFailing
        expr: sum by (namespace, job) (increase(skep_loads_ended_total{outcome="failed"}[30m])) > 0
        labels: {severity: info}
        annotations:
          summary: A load has failed. information_schema.loads says why.
      - alert: SkepPipeFailing
        expr: max by (namespace, job) (skep_pipes_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A pipe has been failing for a quarter of an hour. information_schema.pipes says why.
      - alert: SkepPipeLagging
        expr: max by (namespace, job) (skep_pipes_lag_seconds) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A file has waited in a pipe for half an hour. information_schema.pipe_files lists it.
      - alert: SkepPipeFilesSetAside
        expr: max by (namespace, job) (skep_pipes_files_set_aside) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A table lacks files that its pipe has set aside. information_schema.pipe_files says why.
      - alert: SkepStorageFailing
        expr: skep_storage_unreachable > 0 or rate(skep_storage_failures_total[2m]) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use the storage {{ $labels.store }}. Its log names the store and the cause."
      - alert: SkepStorageSlow
        expr: avg_over_time(skep_storage_slow[5m]) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The storage {{ $labels.store }} answers {{ $labels.instance }} slowly, so calls on its tables queue. The log names the store."
      - alert: SkepFilesStuck
        expr: max by (namespace, job) (skep_file_intents_failing) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A directory cannot be moved or deleted, so its path cannot be used. The log says why.
      - alert: SkepJobOverdue
        expr: max by (namespace, job, name) (skep_job_overdue) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The background job {{ $labels.name }} is overdue. information_schema.jobs has its last error."
      - alert: SkepAuditLinesDropped
        expr: increase(skep_log_dropped_lines_total{kind="audit"}[30m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} dropped audit lines. Check whatever reads its standard error."
      - alert: SkepAtlasLagging
        expr: max by (namespace, job) (skep_atlas_lag_seconds) > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Atlas is more than 15 minutes behind. Run skep atlas status.
      - alert: SkepAtlasLostEvents
        expr: max by (namespace, job) (skep_atlas_lost_events) > 0
        labels: {severity: warning}
        annotations:
          summary: Events expired before Atlas heard of them. Run skep atlas sync.
      - alert: SkepAtlasFailedObjects
        expr: max by (namespace, job) (skep_atlas_failed_objects) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Some objects cannot be sent to Atlas. Run skep atlas status.
