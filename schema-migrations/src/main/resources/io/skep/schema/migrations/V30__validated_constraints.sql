-- True from a change of the validate flag until the event log has told of it. A commit clears flags
-- without waiting to hear which, and may clear those of tables that it has not locked.
ALTER TABLE skep.constraints ADD unannounced boolean;

CREATE INDEX constraints_unannounced ON skep.constraints (table_id) WHERE unannounced;

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (30, 20);
