-- Runs a user's query with the caller's own rights. It cuts error messages short, because they may
-- quote a value of any size, which the JDBC driver would read into the server's memory.
CREATE OR REPLACE FUNCTION skep_info.run_query(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE query;
EXCEPTION WHEN OTHERS THEN
  RAISE USING ERRCODE = SQLSTATE, MESSAGE = left(SQLERRM, 1000);
END
$$;

REVOKE EXECUTE ON FUNCTION skep_info.run_query FROM PUBLIC;
