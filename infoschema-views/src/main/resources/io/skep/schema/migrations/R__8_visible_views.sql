-- The views of skep_info, with only the rows that the user behind the query may see. A transaction
-- that has no row in skep.viewers sees nothing. Each view is a security barrier, or an error in a
-- user's condition could quote a hidden row. When a view gains a column, change this file too.

CREATE OR REPLACE FUNCTION skep_visible.transaction_key() RETURNS text STABLE PARALLEL RESTRICTED
RETURN pg_backend_pid()::text || ' ' || extract(epoch FROM now())::text;

-- The same as skep_info.run_query, for the login that reads these views.
CREATE OR REPLACE FUNCTION skep_visible.run_query(query text) RETURNS SETOF text
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE query;
EXCEPTION WHEN OTHERS THEN
  RAISE USING ERRCODE = SQLSTATE, MESSAGE = left(SQLERRM, 1000);
END
$$;

REVOKE EXECUTE ON FUNCTION skep_visible.run_query FROM PUBLIC;

CREATE OR REPLACE VIEW skep.viewer AS
SELECT * FROM skep.viewers WHERE transaction_key = (SELECT skep_visible.transaction_key());

CREATE OR REPLACE VIEW skep.seen AS
SELECT action, seen.*
FROM skep.viewer, unnest(catalogs, databases, tables) AS seen (in_catalog, in_database, in_table);

DO $$
DECLARE
  -- Templates of conditions. Each takes a catalog, a database, a table and a permission.
  in_visible_database constant text :=
    '(%1$s, %2$s) IN (SELECT in_catalog, in_database FROM skep.seen WHERE action = %4$L)';
  wholly constant text :=
    '(%1$s, %2$s, '''') IN (SELECT in_catalog, in_database, in_table FROM skep.seen WHERE action = %4$L)';
  by_itself constant text :=
    '(%1$s, %2$s, %3$s) IN (SELECT in_catalog, in_database, in_table FROM skep.seen WHERE action = %4$L)';
  either constant text := wholly || ' OR ' || by_itself;

  own constant text := 'user_name IN (SELECT user_name FROM skep.viewer)';
  its_table constant text := format(either, 'table_catalog', 'table_schema', 'table_name', 'SEE');
  -- A foreign key shows only if both of its tables do. The template takes a view's name. It runs
  -- for each key, so it has no join that could be planned as a scan of the tables.
  its_parent constant text :=
    format(either, 'unique_constraint_catalog', 'unique_constraint_schema', 'unique_table_name', 'SEE');
  its_key constant text :=
    'EXISTS (
       SELECT FROM skep.named_tables AS parent (unique_constraint_catalog, unique_constraint_schema,
                                                unique_table_name)
       WHERE id = (
           SELECT referenced_table_id FROM skep.constraints
           WHERE name = %1$I.constraint_name AND table_id = (
             SELECT id FROM skep.tables WHERE name = %1$I.table_name AND database_id = (
               SELECT id FROM skep.databases WHERE name = %1$I.table_schema AND catalog_id = (
                 SELECT id FROM skep.catalogs WHERE name = %1$I.table_catalog))))
         AND (' || its_parent || ')
       OFFSET 0)';
  -- A load's errors quote rows. A load is found by id, since its table's name may have been reused.
  its_load constant text := format(
    'EXISTS (SELECT FROM skep.loads l LEFT JOIN skep.named_tables t ON t.id = l.table_id
             WHERE l.id = load_id::uuid AND (%s OR %s) OFFSET 0)',
    own, format(either, 't.table_catalog', 't.table_schema', 't.table_name', 'SELECT'));
  -- A pipe's errors quote rows too, and a new table may have taken the name of its dropped one.
  its_pipe constant text := format(
    '(pipe_catalog, pipe_schema, pipe_name) IN (
       SELECT pipe_catalog, pipe_schema, pipe_name FROM skep.named_pipes
       WHERE pipe_owner IN (SELECT user_name FROM skep.viewer) OR (has_table AND (%s)))',
    format(either, 'table_catalog', 'table_schema', 'table_name', 'SELECT'));
  its_event constant text := format(
    '((%s OR (table_name IS NULL AND %s))
       AND skep.had_name(table_catalog, table_schema, NULL, event_order, event_time))
     OR (%s AND skep.had_name(table_catalog, table_schema, table_name, event_order, event_time))',
    format(wholly, 'table_catalog', 'table_schema', '', 'SEE'),
    format(in_visible_database, 'table_catalog', 'table_schema', '', 'SEE'),
    format(by_itself, 'table_catalog', 'table_schema', 'table_name', 'SEE'));
  -- A new object may have taken a dropped one's name, so grants by that name do not count.
  its_dropped_table constant text := format(
    'EXISTS (SELECT FROM skep.dropped_tables
             WHERE id = table_id
               AND (dropped_by IN (SELECT user_name FROM skep.viewer)
                    OR (owner_type = ''USER'' AND owner IN (SELECT user_name FROM skep.viewer))
                    OR (%s AND database_id IN (SELECT id FROM skep.databases)))
             OFFSET 0)',
    format(wholly, 'catalog_name', 'database_name', '', 'SEE'));
  rule record;
BEGIN
  FOR rule IN
    SELECT * FROM (VALUES
      ('catalogs', 'EXISTS (SELECT FROM skep.viewer)'),
      ('schemata', format(in_visible_database, 'catalog_name', 'schema_name', '', 'SEE')),
      ('routines', format(in_visible_database, 'routine_catalog', 'routine_schema', '', 'SEE')),
      ('tables', its_table),
      ('views', its_table),
      ('columns', its_table),
      ('table_privileges', its_table),
      ('column_privileges', its_table),
      ('table_constraints', format('(%s) AND (constraint_type <> ''FOREIGN KEY'' OR %s)',
        its_table, format(its_key, 'table_constraints'))),
      ('key_column_usage', format('(%s) AND (position_in_unique_constraint IS NULL OR %s)',
        its_table, format(its_key, 'key_column_usage'))),
      ('referential_constraints', format('(%s) AND (%s)', its_table, its_parent)),
      ('check_constraints', its_table),
      ('constraint_column_usage', format('(%s) AND (%s)', its_table,
        format(either, 'constraint_catalog', 'constraint_schema', 'constraint_table_name', 'SEE'))),
      ('partitions', its_table),
      ('table_properties', its_table),
      ('table_statistics', its_table),
      ('column_statistics', its_table),
      ('locks', own || ' OR ' || format(either, '''hive''', 'table_schema', 'table_name', 'SEE')),
      ('transactions', own),
      ('compactions', its_table),
      ('scheduled_queries', own),
      ('scheduled_executions', own),
      ('events', its_event),
      ('loads', its_load),
      ('table_jobs', replace(its_load, 'load_id', 'job_id')),
      ('table_health', its_table),
      ('load_errors', its_load),
      ('rejected_records', its_load),
      ('load_files', its_load || ' OR ' ||
        format(either, 'table_catalog', 'table_schema', 'table_name', 'SELECT')),
      ('pipes', its_pipe),
      ('pipe_files', its_pipe),
      ('dropped_schemata', 'dropped_by IN (SELECT user_name FROM skep.viewer)
                            OR schema_owner IN (SELECT user_name FROM skep.viewer)'),
      ('dropped_tables', its_dropped_table),
      ('table_history', format('(dropped_at IS NULL AND (%s)) OR %s', its_table, its_dropped_table)),
      ('jobs', 'false'),
      ('atlas_status', 'false')) AS rules (name, condition)
  LOOP
    -- Under an OR, PostgreSQL hashes each list once. It might otherwise read the list for each row.
    EXECUTE format(
      'CREATE OR REPLACE VIEW skep_visible.%1$I WITH (security_barrier) AS
       SELECT * FROM skep_info.%1$I WHERE (%2$s) OR false',
      rule.name, rule.condition);
    -- QueryNames reads this comment. Reading the view's definition would wait for table locks.
    EXECUTE format('COMMENT ON VIEW skep_visible.%I IS %L', rule.name,
      CASE WHEN rule.condition LIKE '%action = ''SELECT''%' THEN 'Needs SELECT' END);
  END LOOP;
END
$$;
