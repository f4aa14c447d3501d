-- What each session was given: at its start, after a compaction, and as it went on.
-- It cannot be made again, and it quotes other sessions.
CREATE TABLE injections (
  session  INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  occasion TEXT NOT NULL, -- see session.Occasion
  project  TEXT NOT NULL,
  audience TEXT NOT NULL,
  data     BLOB NOT NULL, -- the text, as JSON under zstd
  PRIMARY KEY (session, time, occasion)
);
