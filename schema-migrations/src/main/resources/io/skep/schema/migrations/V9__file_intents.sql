-- Work on files that must still happen, whichever server gets to it. A row exists from before the
-- first file is touched until the work is done, and its paths cannot be reused meanwhile. Whoever
-- holds the row's lock does the work. The table is empty nearly all the time, so it is scanned.
CREATE TABLE skep.file_intents (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  action       text NOT NULL
               CHECK (action IN ('DELETE', 'DELETE_IF_EMPTY', 'EMPTY', 'RESERVE', 'MOVE_BACK')),
  -- The deepest directory that holds every path of the row, ending in a slash.
  scope        text COLLATE "C" NOT NULL,
  directories  text[] NOT NULL,
  -- MOVE_BACK: where each directory was going.
  destinations text[] NOT NULL,
  -- EMPTY: a hash of each file that was there, so that later files are left alone.
  -- MOVE_BACK: each directory's inode, or 0 where there are none.
  fingerprints bigint[] NOT NULL,
  -- DELETE: parents below this directory go too, once they are empty.
  prune_below  text,
  purge        boolean NOT NULL,
  run_as       text,
  -- Until then the row is left to the call that wrote it, or rests after a failed attempt.
  due_at       timestamptz NOT NULL DEFAULT clock_timestamp() + interval '2 seconds',
  last_error   text
);
