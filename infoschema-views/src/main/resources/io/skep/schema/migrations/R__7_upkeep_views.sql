-- A job follows its table through a rename, and keeps its first name after a drop.
CREATE OR REPLACE VIEW skep_info.table_jobs AS
SELECT l.id::text AS job_id,
       coalesce(t.table_catalog, l.catalog_name) AS table_catalog,
       coalesce(t.table_schema, l.database_name) AS table_schema,
       coalesce(t.table_name, l.table_name) AS table_name,
       l.operation, l.state,
       skep.yes_no(l.job = 'upkeep') AS is_automatic,
       skep.yes_no(l.dry_run) AS is_dry_run,
       l.user_name, l.submitted_at, l.started_at, l.finished_at,
       l.attempt AS attempts,
       l.files_total, l.files_read, l.bytes_total, l.bytes_read, l.records_read,
       array_to_string(l.notes, E'\n') AS notes,
       skep.without_login(l.error) AS error, l.statement
FROM skep.loads l
LEFT JOIN skep.named_tables t ON t.id = l.table_id
WHERE l.operation IS NOT NULL;

CREATE OR REPLACE VIEW skep_info.table_health AS
SELECT c.name AS table_catalog, d.name AS table_schema, t.name AS table_name,
       skep.yes_no(lower(coalesce(t.parameters ->> 'skep.upkeep', d.parameters ->> 'skep.upkeep', ''))
                   = 'true') AS has_automatic_upkeep,
       h.data_files, h.small_files, h.data_bytes, h.delete_files, h.delete_records,
       h.snapshots, h.manifests, h.metadata_bytes, h.measured_at,
       skep.yes_no(coalesce(h.error IS NULL AND h.pointer = t.parameters ->> 'metadata_location', false))
         AS is_current,
       skep.without_login(h.error) AS error,
       last.operation AS last_upkeep, last.finished_at AS last_upkeep_at,
       last.state AS last_upkeep_state,
       coalesce(array_to_string(last.notes, E'\n'), skep.without_login(last.error))
         AS last_upkeep_outcome
FROM skep.tables t
JOIN skep.databases d ON d.id = t.database_id
JOIN skep.catalogs c ON c.id = d.catalog_id
LEFT JOIN skep.table_health h ON h.table_id = t.id
LEFT JOIN LATERAL (
  SELECT * FROM skep.loads
  WHERE table_id = t.id AND finished_at IS NOT NULL AND NOT dry_run
    AND operation IN ('OPTIMIZE', 'EXPIRE SNAPSHOTS', 'REMOVE ORPHAN FILES')
  ORDER BY finished_at DESC LIMIT 1) last ON true
WHERE upper(t.parameters ->> 'table_type') = 'ICEBERG';
