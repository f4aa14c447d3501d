-- Conversations with advisers that are still going on. One that ends or expires moves to the archive.
CREATE TABLE consultations (
  id           TEXT PRIMARY KEY,
  project      TEXT NOT NULL,
  audience     TEXT NOT NULL,
  active       INTEGER NOT NULL,
  consultation TEXT NOT NULL -- session.Consultation as JSON
);

-- The roles' decisions, and their messages to each other.
CREATE TABLE memos (
  id        INTEGER PRIMARY KEY,
  project   TEXT NOT NULL,
  audience  TEXT NOT NULL,
  role      TEXT NOT NULL,
  recipient TEXT NOT NULL, -- empty for a decision
  memo      TEXT NOT NULL  -- session.Memo as JSON
);
