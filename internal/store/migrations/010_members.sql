-- Whom a hub admits. A revoked member keeps their row, and so their name.
CREATE TABLE members (
  name       TEXT PRIMARY KEY,     -- in lower case
  token_hash BLOB NOT NULL UNIQUE, -- SHA-256
  member     TEXT NOT NULL         -- session.Member as JSON, with the rights
);

-- The writes that members have lately made, by which a retry is known. They hold hashes and ids, and no text.
CREATE TABLE receipts (
  id      TEXT PRIMARY KEY,
  request TEXT NOT NULL,
  subject TEXT NOT NULL,
  expires INTEGER NOT NULL
);
CREATE INDEX receipts_by_expiry ON receipts (expires);
