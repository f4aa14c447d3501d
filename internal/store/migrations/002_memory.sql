-- Proposals, memories, and those that were rejected or superseded.
CREATE TABLE memories (
  id       TEXT PRIMARY KEY,
  project  TEXT NOT NULL,    -- empty for one that holds in every project
  audience TEXT NOT NULL,
  status   TEXT NOT NULL,
  changed  INTEGER NOT NULL, -- when it was last proposed or ruled on
  memory   TEXT NOT NULL     -- all of it, as JSON
);
CREATE INDEX memories_by_project ON memories (project, status);

-- Lines that are kept out of snapshots and session starts.
CREATE TABLE strikes (
  id       TEXT PRIMARY KEY,
  project  TEXT NOT NULL,
  audience TEXT NOT NULL,
  time     INTEGER NOT NULL,
  strike   TEXT NOT NULL
);

-- The sessions whose snapshots a person has marked as reviewed.
CREATE TABLE reviews (
  session INTEGER PRIMARY KEY,
  review  TEXT NOT NULL
);
