# For `promtool test rules`. Each case has a healthy job beside the sick one, which must stay quiet.
rule_files: [../../../../../../../../conf/prometheus-alerts.yml]
evaluation_interval: 1m
tests:
  - name: a replica, then all of them, go away
    interval: 1m
    input_series:
      - {series: 'up{job="skep", instance="a"}', values: 1 0x20}
      - {series: 'up{job="skep", instance="b"}', values: 1x9 0x10}
      - {series: 'up{job="trino", instance="c"}', values: 0x20}
      - {series: 'skep_thrift_connections{job="skep", instance="b"}', values: 3x9 stale}
    promql_expr_test:
      - {expr: &firing 'count by (alertname, job, instance) (ALERTS{alertstate="firing"})', eval_time: 2m}
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="SkepDown", job="skep", instance="a"}', value: 1}
      - expr: *firing
        eval_time: 13m
        exp_samples:
          - {labels: '{alertname="SkepDown", job="skep", instance="a"}', value: 1}
          - {labels: '{alertname="SkepDown", job="skep", instance="b"}', value: 1}
          - {labels: '{alertname="SkepAbsent"}', value: 1}

  - name: an outage of the database is one alert, not one for the pool too
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x20}
      - {series: 'skep_database_up{instance="a"}', values: 0x20}
      - {series: 'skep_pool_waiting{instance="a"}', values: 9x20}
      - {series: 'skep_database_up{instance="b"}', values: 1x20}
      - {series: 'skep_pool_waiting{instance="b"}', values: 9x20}
      - {series: 'skep_thrift_calls_waiting{instance="b"}', values: 4x20}
      - {series: 'skep_database_up{instance="blips"}', values: 1 1 1 1 1 1 0 1 1}
      - {series: 'skep_pool_waiting{instance="blips"}', values: 0 5 0 5 0 5 5 5 5}
      - {series: 'skep_thrift_calls_waiting{instance="blips"}', values: 0 5 0 5 0 5 0 5 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="SkepDatabaseDown", instance="a"}', value: 1}
          - {labels: '{alertname="SkepPoolExhausted", instance="b"}', value: 1}
          - {labels: '{alertname="SkepThreadsExhausted", instance="b"}', value: 1}

  - name: memory that stays taken is an alert, and calls that are too large are not
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x20}
      - {series: 'skep_memory_refusals_total{instance="full", reason="busy"}', values: 0+1x20}
      - {series: 'skep_memory_refusals_total{instance="burst", reason="busy"}', values: 0 9x20}
      - {series: 'skep_memory_refusals_total{instance="burst", reason="too_large"}', values: 0+1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="SkepMemoryExhausted", instance="full"}', value: 1}

  - name: only the server's own faults count as failures
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x20}
      - {series: 'skep_thrift_call_duration_seconds_count{job="sick"}', values: 0+100x20}
      - {series: 'skep_thrift_errors_total{job="sick", reason="unavailable"}', values: 0+2x20}
      - {series: 'skep_thrift_call_duration_seconds_count{job="well"}', values: 0+100x20}
      - {series: 'skep_thrift_errors_total{job="well", reason="not_found"}', values: 0+50x20}
      - {series: 'skep_http_request_duration_seconds_count{job="sick"}', values: 0+10x20}
      - {series: 'skep_http_errors_total{job="sick", status="503"}', values: 0+1x20}
      - {series: 'skep_http_request_duration_seconds_count{job="well"}', values: 0+10x20}
      - {series: 'skep_http_errors_total{job="well", status="400"}', values: 0+9x20}
      - {series: 'skep_thrift_call_duration_seconds_bucket{job="sick", le="1.0"}', values: 0+80x20}
      - {series: 'skep_thrift_call_duration_seconds_bucket{job="sick", le="2.5"}', values: 0+100x20}
      - {series: 'skep_thrift_call_duration_seconds_bucket{job="sick", le="+Inf"}', values: 0+100x20}
      - {series: 'skep_thrift_call_duration_seconds_bucket{job="well", le="1.0"}', values: 0+95x20}
      - {series: 'skep_thrift_call_duration_seconds_bucket{job="well", le="2.5"}', values: 0+100x20}
      - {series: 'skep_thrift_call_duration_seconds_bucket{job="well", le="+Inf"}', values: 0+100x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="SkepCallsFailing", job="sick"}', value: 1}
          - {labels: '{alertname="SkepHttpFailing", job="sick"}', value: 1}
          - {labels: '{alertname="SkepCallsSlow", job="sick"}', value: 1}

  - name: a backlog is one alert, however many replicas see it, and even if one sees nothing
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x40}
      - {series: 'skep_locks_oldest_seconds{job="sick", instance="a"}', values: 0+60x40}
      - {series: 'skep_locks_oldest_seconds{job="sick", instance="b"}', values: 0+60x40}
      - {series: 'skep_locks_waiting{job="sick", instance="a"}', values: 2x40}
      - {series: 'skep_locks_oldest_seconds{job="well"}', values: 0+60x40}
      - {series: 'skep_locks_waiting{job="well"}', values: 0x40}
      - {series: 'skep_loads_oldest_queued_seconds{job="sick"}', values: 0+60x40}
      - {series: 'skep_loads_oldest_queued_seconds{job="well"}', values: 600x40}
      - {series: 'skep_file_intents_failing{job="sick", instance="a"}', values: 1x40}
      - {series: 'skep_file_intents_failing{job="sick", instance="b"}', values: NaN NaN NaN NaN NaN NaN}
      - {series: 'skep_file_intents_failing{job="well"}', values: 0x30 1x9}
      - {series: 'skep_events_read_lag_seconds_max{job="sick"}', values: 4000x40}
      - {series: 'skep_events_read_lag_seconds_max{job="well"}', values: 60x40}
      - {series: 'skep_waits_refused_total{job="sick", for="row_lock"}', values: 0x30 3x10}
      - {series: 'skep_waits_refused_total{job="well", for="query"}', values: 0+1x40}
      - {series: 'skep_atlas_lag_seconds{job="sick"}', values: 0+60x40}
      - {series: 'skep_atlas_lag_seconds{job="well"}', values: 30x40}
      - {series: 'skep_atlas_lost_events{job="sick"}', values: 0x20 5x20}
      - {series: 'skep_atlas_lost_events{job="well"}', values: 0x40}
      - {series: 'skep_atlas_failed_objects{job="sick"}', values: 0x20 1x20}
      - {series: 'skep_atlas_failed_objects{job="well"}', values: 0x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m}
      - expr: *firing
        eval_time: 38m
        exp_samples:
          - {labels: '{alertname="SkepLockBlocking", job="sick"}', value: 1}
          - {labels: '{alertname="SkepRowLocked", job="sick"}', value: 1}
          - {labels: '{alertname="SkepLoadsWaiting", job="sick"}', value: 1}
          - {labels: '{alertname="SkepFilesStuck", job="sick"}', value: 1}
          - {labels: '{alertname="SkepEventReadersLagging", job="sick"}', value: 1}
          - {labels: '{alertname="SkepAtlasLagging", job="sick"}', value: 1}
          - {labels: '{alertname="SkepAtlasLostEvents", job="sick"}', value: 1}
          - {labels: '{alertname="SkepAtlasFailedObjects", job="sick"}', value: 1}

  - name: a store that stays unreachable, failing or slow, but not one that stumbles
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x30}
      - {series: 'skep_storage_unreachable{job="sick", store="warehouse"}', values: 1x30}
      - {series: 'skep_storage_failures_total{job="sick", store="other"}', values: 0+60x30}
      - {series: 'skep_storage_slow{job="sick", store="@landing"}', values: 1x10 0 1x20}
      - {series: 'skep_storage_unreachable{job="well", store="other"}', values: 0x12 1x2 0x15}
      - {series: 'skep_storage_failures_total{job="well", store="other"}', values: 0+1x30}
      - {series: 'skep_storage_slow{job="well", store="other"}', values: 0x12 1x2 0x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="SkepStorageFailing", job="sick"}', value: 2}
          - {labels: '{alertname="SkepStorageSlow", job="sick"}', value: 1}

  - name: one failed load or dropped audit line is enough, and passes with time
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x50}
      - {series: 'skep_loads_ended_total{job="sick", outcome="failed"}', values: 0x5 1x45}
      - {series: 'skep_loads_ended_total{job="well", outcome="handed_over"}', values: 0+1x50}
      - {series: 'skep_log_dropped_lines_total{job="sick", kind="audit"}', values: 0x5 1x45}
      - {series: 'skep_log_dropped_lines_total{job="well", kind="other"}', values: 0+1x50}
    promql_expr_test:
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="SkepLoadsFailing", job="sick"}', value: 1}
          - {labels: '{alertname="SkepAuditLinesDropped", job="sick"}', value: 1}
      - {expr: *firing, eval_time: 45m}

  - name: a pipe stays failing, behind or short of a file, but not one that recovers
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x40}
      - {series: 'skep_pipes_failing{job="sick", instance="a"}', values: 1x40}
      - {series: 'skep_pipes_failing{job="sick", instance="b"}', values: 1x40}
      - {series: 'skep_pipes_failing{job="well"}', values: 1x10 0x20 1x8}
      - {series: 'skep_pipes_lag_seconds{job="sick"}', values: 0+60x40}
      - {series: 'skep_pipes_lag_seconds{job="well"}', values: 20x40}
      - {series: 'skep_pipes_files_set_aside{job="sick"}', values: 0x5 2x34}
      - {series: 'skep_pipes_files_set_aside{job="well"}', values: 1x10 0x29}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m}
      - expr: *firing
        eval_time: 38m
        exp_samples:
          - {labels: '{alertname="SkepPipeFailing", job="sick"}', value: 1}
          - {labels: '{alertname="SkepPipeLagging", job="sick"}', value: 1}
          - {labels: '{alertname="SkepPipeFilesSetAside", job="sick"}', value: 1}

  - name: a job stays overdue
    interval: 1m
    input_series:
      - {series: skep_thrift_connections, values: 1x30}
      - {series: 'skep_job_overdue{job="sick", name="cleaner"}', values: 0x5 1x25}
      - {series: 'skep_job_overdue{job="sick", name="initiator"}', values: 1x5 0x25}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SkepJobOverdue", job="sick"}', value: 1}
