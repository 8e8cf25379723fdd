-- A load follows its table through a rename, and keeps its first name after a drop.
CREATE OR REPLACE VIEW skep_info.loads AS
SELECT l.id::text AS load_id,
       coalesce(t.table_catalog, l.catalog_name) AS table_catalog,
       coalesce(t.table_schema, l.database_name) AS table_schema,
       coalesce(t.table_name, l.table_name) AS table_name,
       l.state,
       skep.yes_no(l.dry_run) AS is_dry_run,
       l.user_name, l.submitted_at, l.started_at, l.finished_at,
       l.attempt AS attempts,
       l.files_total, l.files_read, l.bytes_total, l.bytes_read, l.records_read,
       l.records, l.rejected_records, l.files_loaded, l.files_skipped, l.snapshot_id,
       array_to_string(l.notes, E'\n') AS notes,
       skep.without_login(l.error) AS error, l.statement,
       l.files_already_loaded, l.files_failed,
       l.undone_load_id::text AS undone_load_id, l.removed_records,
       (SELECT d.name || '.' || p.name FROM skep.pipes p JOIN skep.databases d ON d.id = p.database_id
        WHERE p.id = l.pipe_id) AS pipe_name,
       l.retried_load_id::text AS retried_load_id,
       CASE WHEN l.records IS NOT NULL THEN coalesce(l.kept_records, 0) END AS kept_records
FROM skep.loads l
LEFT JOIN skep.named_tables t ON t.id = l.table_id
WHERE l.operation IS NULL;

CREATE OR REPLACE VIEW skep_info.load_files AS
SELECT f.load_id::text AS load_id, t.table_catalog, t.table_schema, t.table_name,
       f.name AS file_name,
       f.state, f.records, f.rejected_records, f.first_error,
       f.size AS file_size,
       f.content_hash,
       skep.without_login(f.uri) AS file_uri,
       f.snapshot_id,
       f.committed_at AS loaded_at,
       f.start AS start_offset,
       f.moved_name AS moved_to
FROM skep.load_history f
JOIN skep.named_tables t ON t.id = f.table_id;

CREATE OR REPLACE VIEW skep_info.load_errors AS
SELECT l.id::text AS load_id,
       coalesce(t.table_catalog, l.catalog_name) AS table_catalog,
       coalesce(t.table_schema, l.database_name) AS table_schema,
       coalesce(t.table_name, l.table_name) AS table_name,
       e.position AS error_number,
       e.file_name,
       nullif(e.line, 0) AS line_number,
       e.column_name, e.value, e.reason
FROM skep.loads l
-- With OFFSET 0, a planner that expects one load still reads only each load's own errors.
CROSS JOIN LATERAL (SELECT * FROM skep.load_errors WHERE load_id = l.id OFFSET 0) e
LEFT JOIN skep.named_tables t ON t.id = l.table_id;

CREATE OR REPLACE VIEW skep_info.rejected_records AS
SELECT l.id::text AS load_id,
       coalesce(t.table_catalog, l.catalog_name) AS table_catalog,
       coalesce(t.table_schema, l.database_name) AS table_schema,
       coalesce(t.table_name, l.table_name) AS table_name,
       r.position AS record_number,
       (SELECT name FROM skep.load_rejected_files
        WHERE load_id = l.id AND position = r.file_position) AS file_name,
       r.line AS line_number,
       r.column_name, r.reason, r.record
FROM skep.loads l
CROSS JOIN LATERAL (SELECT * FROM skep.load_rejected_records WHERE load_id = l.id OFFSET 0) r
LEFT JOIN skep.named_tables t ON t.id = l.table_id;
