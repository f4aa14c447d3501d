-- What the user has forgotten, and so what no import may bring back. A mark is
-- an id or a keyed hash, and never text.
CREATE TABLE tombstones (
  kind    TEXT NOT NULL,    -- see TombstoneKind
  mark    BLOB NOT NULL,
  time    INTEGER NOT NULL,
  pending INTEGER NOT NULL, -- set until what it names has been taken out of the tables
  PRIMARY KEY (kind, mark)
) WITHOUT ROWID;
CREATE INDEX tombstones_pending ON tombstones (kind) WHERE pending;

-- One row for each erasure. The last number tells a slow writer that what it read may be gone.
CREATE TABLE erasures (
  id   INTEGER PRIMARY KEY,
  time INTEGER NOT NULL
);

-- The key of the marks that are made from text.
CREATE TABLE tombstone_key (key BLOB NOT NULL);
INSERT INTO tombstone_key (key) VALUES (randomblob(16));
