-- Sync. Until the device is paired, there are only reports and unsent erasures. docs/sync.md has the format.

-- What this store knows of itself as a replica: its stream, its contacts, and what it has read of each folder.
CREATE TABLE replica (
  name  TEXT PRIMARY KEY,
  value TEXT NOT NULL
) WITHOUT ROWID;

-- What has changed here since it was last published.
CREATE TABLE unsent (
  kind    TEXT NOT NULL, -- see RecordKind
  subject TEXT NOT NULL,
  PRIMARY KEY (kind, subject)
) WITHOUT ROWID;

-- The signed chains of all devices, in the order of their arrival.
CREATE TABLE links (
  id       INTEGER PRIMARY KEY,
  hash     TEXT NOT NULL UNIQUE,
  stream   TEXT NOT NULL,
  number   INTEGER NOT NULL,
  kind     TEXT NOT NULL,
  project  TEXT NOT NULL,
  tip      INTEGER NOT NULL, -- set while no link follows it
  withheld INTEGER NOT NULL, -- set if it came without its records
  applied  INTEGER NOT NULL,
  head     TEXT NOT NULL     -- all that is signed, and the signature
);
CREATE INDEX links_by_stream ON links (stream, number);
CREATE INDEX links_tips ON links (stream) WHERE tip;
CREATE INDEX links_withheld ON links (project, stream) WHERE withheld;
CREATE INDEX links_unapplied ON links (id) WHERE NOT applied;

-- What the links are signed for.
CREATE TABLE records (
  link     INTEGER NOT NULL,
  position INTEGER NOT NULL,
  sum      TEXT NOT NULL,
  subject  TEXT NOT NULL,
  rank     INTEGER NOT NULL, -- orders the records of one session
  payload  TEXT,             -- NULL once erased or outdated
  PRIMARY KEY (link, position)
);
CREATE INDEX records_by_subject ON records (subject);

-- What another device has said of a session's work in one project, as JSON under zstd.
CREATE TABLE reports (
  session INTEGER NOT NULL,
  project TEXT NOT NULL,
  record  TEXT NOT NULL, -- the sum of the record that it came in
  data    BLOB NOT NULL,
  PRIMARY KEY (session, project)
);

-- Part of the index line: the other device that it is from, and who has reviewed it.
ALTER TABLE sessions ADD COLUMN device   TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN reviewer TEXT NOT NULL DEFAULT '';
