CREATE OR REPLACE VIEW skep_info.partitions AS
SELECT t.table_catalog, t.table_schema, t.table_name,
       p.name AS partition_name,
       p.key_values AS partition_values,
       skep.without_login(d.prefix || coalesce(p.location_suffix, '/' || p.name COLLATE "default"))
         AS location,
       skep.count_in(p.parameters ->> 'numRows') AS row_count,
       skep.count_in(p.parameters ->> 'numFiles') AS file_count,
       skep.count_in(p.parameters ->> 'totalSize') AS total_size,
       skep.hive_time(p.create_time) AS created,
       skep.hive_time(skep.count_in(p.parameters ->> 'transient_lastDdlTime')) AS last_altered
FROM skep.partitions p
JOIN skep.named_tables t ON t.id = p.table_id
LEFT JOIN skep.descriptors d ON d.id = p.descriptor_id;

CREATE OR REPLACE VIEW skep_info.table_properties AS
SELECT t.table_catalog, t.table_schema, t.table_name,
       p.key COLLATE "C" AS property_name,
       skep.masked(p.key, p.value) AS property_value
FROM skep.named_tables t, jsonb_each_text(t.parameters) p;

-- A partitioned table's figure is the sum over its partitions, and is unknown if one lacks it.
CREATE OR REPLACE VIEW skep_info.table_statistics AS
SELECT t.table_catalog, t.table_schema, t.table_name,
       CASE WHEN p.partitions > 0 THEN p.row_count ELSE coalesce(
         skep.count_in(t.parameters ->> 'numRows'),
         skep.count_in(t.parameters ->> 'spark.sql.statistics.numRows')) END AS row_count,
       CASE WHEN p.partitions > 0 THEN p.file_count
            ELSE skep.count_in(t.parameters ->> 'numFiles') END AS file_count,
       CASE WHEN p.partitions > 0 THEN p.total_size ELSE coalesce(
         skep.count_in(t.parameters ->> 'totalSize'),
         skep.count_in(t.parameters ->> 'spark.sql.statistics.totalSize')) END AS total_size,
       p.partitions AS partition_count
FROM skep.named_tables t
CROSS JOIN LATERAL (
  SELECT count(*) AS partitions,
         CASE WHEN count(row_count) = count(*) THEN sum(row_count) END AS row_count,
         CASE WHEN count(file_count) = count(*) THEN sum(file_count) END AS file_count,
         CASE WHEN count(total_size) = count(*) THEN sum(total_size) END AS total_size
  FROM (SELECT skep.count_in(parameters ->> 'numRows') AS row_count,
               skep.count_in(parameters ->> 'numFiles') AS file_count,
               skep.count_in(parameters ->> 'totalSize') AS total_size
        FROM skep.partitions WHERE table_id = t.id OFFSET 0) counted) p
WHERE t.type <> 'VIRTUAL_VIEW';

-- Partitions have no index by id, so they come first, and only for a table that has statistics.
CREATE OR REPLACE VIEW skep_info.column_statistics AS
SELECT table_catalog, table_schema, table_name, partition_name,
       column_name, engine, null_count, distinct_count, low_value, high_value,
       average_length, max_length,
       skep.hive_time(analyzed_time) AS last_analyzed
FROM (SELECT t.table_catalog, t.table_schema, t.table_name,
             NULL::text COLLATE "C" AS partition_name, s.*
      FROM skep.named_tables t
      JOIN skep.column_statistics s ON s.table_id = t.id AND s.partition_id = 0
      UNION ALL
      SELECT t.table_catalog, t.table_schema, t.table_name, p.name, s.*
      FROM skep.named_tables t
      JOIN skep.partitions p ON p.table_id = t.id
      CROSS JOIN LATERAL (
        SELECT * FROM skep.column_statistics
        WHERE table_id = p.table_id AND partition_id = p.id OFFSET 0) s
      WHERE (SELECT max(partition_id) FROM skep.column_statistics WHERE table_id = t.id) > 0) statistics;

CREATE OR REPLACE VIEW skep_info.locks AS
SELECT l.id AS lock_id,
       k.database_name AS table_schema,
       nullif(k.table_name, '') AS table_name,
       nullif(k.partition_name, '') AS partition_name,
       k.type AS lock_type,
       CASE WHEN l.acquired_at IS NULL THEN 'WAITING' ELSE 'ACQUIRED' END AS lock_state,
       l.user_name, l.host, l.agent, l.acquired_at, l.heartbeat_at,
       CASE WHEN l.transaction_id = 0 THEN l.expires_at END AS expires_at,
       nullif(l.transaction_id, 0) AS transaction_id
FROM skep.locks l
JOIN skep.lock_components k ON k.lock_id = l.id
WHERE l.expires_at > now();

-- Bodies are left out, since they hold tables' parameters unmasked.
CREATE OR REPLACE VIEW skep_info.events AS
SELECT id AS event_id,
       recorded_at AS event_time,
       type AS event_type,
       catalog_name AS table_catalog, database_name AS table_schema, table_name,
       user_name,
       seq AS event_order
FROM skep.events;

-- A recurring job is overdue after two periods and a quarter of an hour without a success, and a
-- queue once an item has waited for half an hour.
CREATE OR REPLACE VIEW skep_info.jobs AS
SELECT id AS job_name, kind AS job_type,
       CASE WHEN kind <> 'QUEUE' THEN ceil(extract(epoch FROM period))::bigint END AS period_seconds,
       CASE WHEN lease_until > now() THEN holder END AS running_on,
       last_success_at, last_error_at,
       skep.masked('', last_error) AS last_error,
       skep.yes_no(CASE kind
         WHEN 'QUEUE' THEN now() - interval '30 minutes' > least(
           (SELECT min(submitted_at) FROM skep.job_queue
            WHERE job = j.id AND finished_at IS NULL AND state = 'QUEUED'),
           (SELECT min(due_at) FROM skep.pipes WHERE job = j.id AND state = 'QUEUED'),
           (SELECT min(submitted_at) FROM skep.loads
            WHERE job = j.id AND finished_at IS NULL AND state = 'QUEUED'))
         ELSE now() - interval '15 minutes' > greatest(added_at, last_success_at, finished_at) + 2 * period
       END) AS is_overdue
FROM skep.jobs j
WHERE kind IS NOT NULL;
