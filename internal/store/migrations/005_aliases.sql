-- Further ids of a session, where its agent went on under a new one after a compaction.
CREATE TABLE aliases (
  native_id TEXT NOT NULL,
  session   INTEGER NOT NULL,
  PRIMARY KEY (native_id, session)
) WITHOUT ROWID;
