-- What SQLite's one home keeps in erasing.json.
ALTER TABLE erasures ADD COLUMN chores TEXT NOT NULL DEFAULT '{}';    -- which files each machine is to clear
ALTER TABLE erasures ADD COLUMN purged BOOLEAN NOT NULL DEFAULT FALSE; -- set once the tables have been written anew
