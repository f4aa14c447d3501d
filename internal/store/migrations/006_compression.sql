-- What a model has made of each session, and the queue of those that wait for it.
CREATE TABLE compressions (
  session  INTEGER PRIMARY KEY,
  result   BLOB,                       -- JSON under zstd; NULL until the first has succeeded
  draft    BLOB,                       -- likewise, for one that stopped between two pieces
  due      INTEGER NOT NULL,           -- when to try next, or 0 if it does not wait
  attempts INTEGER NOT NULL DEFAULT 0, -- failed in a row
  fault    TEXT NOT NULL DEFAULT ''    -- the kind of the last failure, never its message
);
