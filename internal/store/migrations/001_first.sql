-- Times are Unix milliseconds, and 0 when unknown.

-- Which projects each checkout has been known as. Projects that share a
-- checkout are aliases of each other.
CREATE TABLE checkouts (
  checkout TEXT NOT NULL,
  project  TEXT NOT NULL,
  name     TEXT NOT NULL,
  PRIMARY KEY (checkout, project)
) WITHOUT ROWID;

-- How far each transcript has been read.
CREATE TABLE transcripts (
  path     TEXT PRIMARY KEY,
  agent    TEXT NOT NULL,
  project  TEXT NOT NULL,    -- that of its last event
  size     INTEGER NOT NULL,
  modified INTEGER NOT NULL, -- nanoseconds
  cursor   BLOB,
  skipped  INTEGER NOT NULL,
  withheld TEXT NOT NULL,    -- the policy that kept events out, if any did
  read_at  INTEGER NOT NULL
) WITHOUT ROWID;

-- When each agent's hooks last fired.
CREATE TABLE hooks (
  agent    TEXT PRIMARY KEY,
  fired_at INTEGER NOT NULL
) WITHOUT ROWID;

-- One row a session. Its last columns are the index.
CREATE TABLE sessions (
  id         INTEGER PRIMARY KEY,
  agent      TEXT NOT NULL,
  source     TEXT NOT NULL,
  native_id  TEXT NOT NULL,
  parent     TEXT NOT NULL,
  fork_of    TEXT NOT NULL,
  title      TEXT NOT NULL,
  scripted   INTEGER NOT NULL,
  began      INTEGER NOT NULL,
  ended      INTEGER NOT NULL,
  transcript TEXT NOT NULL,
  last_seq   INTEGER NOT NULL,
  words      INTEGER NOT NULL DEFAULT 0,
  open       INTEGER NOT NULL,
  stage      INTEGER NOT NULL, -- see Stage
  dropped    INTEGER NOT NULL DEFAULT 0,
  project    TEXT NOT NULL,
  audience   TEXT NOT NULL,
  branch     TEXT NOT NULL DEFAULT '',
  objective  TEXT NOT NULL DEFAULT '',
  outcome    TEXT NOT NULL DEFAULT '',
  files      TEXT NOT NULL DEFAULT '[]',
  UNIQUE (native_id, agent, source)
);
CREATE INDEX sessions_by_project ON sessions (project, ended);
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent <> '';
CREATE INDEX sessions_open ON sessions (project) WHERE open;
CREATE INDEX sessions_unsettled ON sessions (stage) WHERE stage > 0;

-- The archive: runs of one session's events, as JSON Lines under zstd.
CREATE TABLE blocks (
  session   INTEGER NOT NULL,
  first_seq INTEGER NOT NULL,
  last_seq  INTEGER NOT NULL,
  data      BLOB NOT NULL,
  PRIMARY KEY (session, last_seq)
);

-- What is needed to find an event without opening its block.
CREATE TABLE events (
  session   INTEGER NOT NULL,
  seq       INTEGER NOT NULL,
  identity  BLOB UNIQUE, -- NULL once retracted
  native_id TEXT NOT NULL,
  kind      TEXT NOT NULL,
  time      INTEGER NOT NULL,
  project   TEXT NOT NULL,
  audience  TEXT NOT NULL,
  branch    TEXT NOT NULL,
  PRIMARY KEY (session, seq)
) WITHOUT ROWID;

-- The full-text index, in the format of package index. It can be rebuilt from
-- the archive and the episodes.
CREATE TABLE segments (
  id        INTEGER PRIMARY KEY,
  tier      INTEGER NOT NULL,
  documents INTEGER NOT NULL,
  words     INTEGER NOT NULL
);
CREATE TABLE pages (
  segment   INTEGER NOT NULL,
  last_term TEXT NOT NULL,
  data      BLOB NOT NULL,
  PRIMARY KEY (segment, last_term)
);

-- Embeddings of a run of one session's messages, in the format of package embed.
CREATE TABLE vectors (
  model      TEXT NOT NULL,
  session    INTEGER NOT NULL,
  last_seq   INTEGER NOT NULL,
  dimensions INTEGER NOT NULL,
  data       BLOB NOT NULL,
  PRIMARY KEY (model, session, last_seq)
);

-- Errors that a session met and saw the end of, replaced with its snapshots.
CREATE TABLE fixes (
  session   INTEGER NOT NULL,
  project   TEXT NOT NULL,
  audience  TEXT NOT NULL,
  signature TEXT NOT NULL,
  time      INTEGER NOT NULL,
  fix       TEXT NOT NULL
);
CREATE INDEX fixes_by_signature ON fixes (signature);
CREATE INDEX fixes_by_session ON fixes (session);

-- The fold of each session, as JSON under zstd. It can be rebuilt from the archive.
CREATE TABLE digests (
  session INTEGER PRIMARY KEY,
  version TEXT NOT NULL,
  data    BLOB NOT NULL
);

-- Each session's snapshot of each branch it worked on, replaced as it goes on.
CREATE TABLE snapshots (
  session            INTEGER NOT NULL,
  project            TEXT NOT NULL,
  audience           TEXT NOT NULL,
  branch             TEXT NOT NULL,
  ended              INTEGER NOT NULL,
  weight             INTEGER NOT NULL,
  open_todos         TEXT NOT NULL, -- these four are JSON lists
  touched_files      TEXT NOT NULL,
  decisions          TEXT NOT NULL,
  errors_encountered TEXT NOT NULL,
  work               TEXT NOT NULL,
  PRIMARY KEY (session, project, audience, branch)
);
CREATE INDEX snapshots_by_time ON snapshots (project, ended, session);
CREATE INDEX snapshots_by_branch ON snapshots (project, branch, ended, weight, audience, session);

-- Appended to at each close. A session's last episode supersedes its others.
CREATE TABLE episodes (
  id      INTEGER PRIMARY KEY,
  session INTEGER NOT NULL,
  data    BLOB NOT NULL
);
CREATE INDEX episodes_by_session ON episodes (session);

-- Every snapshot that a close has left, never edited.
CREATE TABLE log (
  id       INTEGER PRIMARY KEY,
  session  INTEGER NOT NULL,
  project  TEXT NOT NULL,
  audience TEXT NOT NULL,
  branch   TEXT NOT NULL,
  ended    INTEGER NOT NULL,
  hash     TEXT NOT NULL,
  data     BLOB NOT NULL,
  UNIQUE (session, hash)
);
CREATE INDEX log_by_branch ON log (project, branch);
