-- A pipe is hidden while its database is dropped. It names a dropped table until that expires.
CREATE OR REPLACE VIEW skep.named_pipes AS
SELECT p.id, c.name AS pipe_catalog, d.name AS pipe_schema, p.name AS pipe_name,
       coalesce(t.table_catalog, gone.catalog_name) AS table_catalog,
       coalesce(t.table_schema, gone.database_name) AS table_schema,
       coalesce(t.table_name, gone.name) AS table_name,
       t.id IS NOT NULL AS has_table, p.user_name AS pipe_owner
FROM skep.pipes p
JOIN skep.databases d ON d.id = p.database_id
JOIN skep.catalogs c ON c.id = d.catalog_id
LEFT JOIN skep.named_tables t ON t.id = p.table_id
LEFT JOIN skep.dropped_tables gone ON gone.id = p.table_id;

CREATE OR REPLACE VIEW skep_info.pipes AS
SELECT n.pipe_catalog, n.pipe_schema, n.pipe_name, n.table_catalog, n.table_schema, n.table_name,
       n.pipe_owner,
       CASE WHEN p.state = 'CANCELLED' THEN 'PAUSED'
            WHEN p.state = 'FAILED' OR p.failures > 0 OR p.files_failing > 0 THEN 'FAILING'
            ELSE 'RUNNING' END AS state,
       greatest(0, floor(extract(epoch FROM now() - p.waiting_since)))::bigint AS lag_seconds,
       p.files_waiting, p.files_set_aside, p.files_loaded, p.records,
       p.listed_at AS last_listed_at, p.last_load_id::text AS last_load_id, p.last_load_at,
       skep.without_login(CASE p.state WHEN 'FAILED' THEN p.error ELSE p.last_error END) AS last_error,
       CASE p.state WHEN 'FAILED' THEN p.finished_at ELSE p.last_error_at END AS last_error_at,
       p.every_seconds, p.settle_seconds, p.created_at, p.statement
FROM skep.named_pipes n
JOIN skep.pipes p ON p.id = n.id;

CREATE OR REPLACE VIEW skep_info.pipe_files AS
SELECT n.pipe_catalog, n.pipe_schema, n.pipe_name, n.table_catalog, n.table_schema, n.table_name,
       n.pipe_owner, f.name AS file_name, f.size AS file_size, f.state, f.found_at,
       CASE f.state WHEN 'WAITING' THEN f.due_at END AS due_at,
       f.load_id::text AS load_id, skep.without_login(f.reason) AS reason
FROM skep.named_pipes n
JOIN skep.pipe_files f ON f.pipe_id = n.id
WHERE f.state <> 'SKIPPED';
