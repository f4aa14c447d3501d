-- Where a chat session takes place, and what its agent says of it. The project
-- of a session with a conversation is that conversation's key.
ALTER TABLE sessions ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN chat_type    TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN channel      TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN chat_name    TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN cost         REAL NOT NULL DEFAULT 0; -- US dollars
ALTER TABLE sessions ADD COLUMN archived     INTEGER NOT NULL DEFAULT 0;
