-- What PostgreSQL needs beside the migration of this name, which has run just before.

CREATE TABLE baton_version (version BIGINT NOT NULL);
INSERT INTO baton_version VALUES (0);

-- SQLite's functions, as far as the queries use them. JSON is kept as text, since PostgreSQL's
-- own types refuse \u0000. It is read as the character that package postgres writes for NUL.
CREATE FUNCTION as_json(document TEXT) RETURNS json LANGUAGE sql IMMUTABLE
  RETURN replace(replace(nullif(document, 'null'), '\\', '\u005c'), '\u0000', '\udbff\ude00')::json;
CREATE FUNCTION json_member(document TEXT, name TEXT) RETURNS TEXT LANGUAGE sql IMMUTABLE
  RETURN as_json(document) ->> name;
CREATE FUNCTION json_member(document TEXT, place INTEGER) RETURNS TEXT LANGUAGE sql IMMUTABLE
  RETURN as_json(document) ->> place;
CREATE OPERATOR ->> (LEFTARG = TEXT, RIGHTARG = TEXT, FUNCTION = json_member);
CREATE OPERATOR ->> (LEFTARG = TEXT, RIGHTARG = INTEGER, FUNCTION = json_member);
-- STRICT keeps it from being inlined, and so the planner expects few rows, and looks each one up.
CREATE FUNCTION json_each(list TEXT) RETURNS TABLE (key BIGINT, value TEXT) LANGUAGE sql IMMUTABLE STRICT ROWS 5
BEGIN ATOMIC
  SELECT place - 1, element FROM json_array_elements_text(as_json(list)) WITH ORDINALITY AS each (element, place);
END;
CREATE FUNCTION instr(whole TEXT, part TEXT) RETURNS INTEGER LANGUAGE sql IMMUTABLE
  RETURN strpos(whole, part);
CREATE FUNCTION randomblob(size INTEGER) RETURNS BYTEA LANGUAGE sql
  RETURN substr(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 1, size);

ALTER TABLE snapshots ADD COLUMN rowid BIGINT NOT NULL UNIQUE;
-- In just the order that a handoff reads them, which spares the planner a choice.
DROP INDEX snapshots_by_branch;
CREATE INDEX snapshots_by_branch ON snapshots (project, branch, ended, session);

-- The full-text index. The terms are those of package index, and each one's only position is its
-- frequency. A long document has several rows, so that no hit is dear to read.
DROP TABLE pages, segments;
CREATE TABLE documents (
  stream BIGINT NOT NULL,
  number INTEGER NOT NULL,
  shape  INTEGER NOT NULL,
  terms  tsvector NOT NULL
);
CREATE INDEX documents_by_stream ON documents (stream, number);
-- Every search reads the whole list of what is pending, which is therefore short.
CREATE INDEX documents_by_term ON documents USING gin (terms) WITH (gin_pending_list_limit = 1024);

-- The planner's statistics are samples of a column, which no erasure could clear. So after the last
-- migration, this sees to it that none are taken of a column that may hold what was said.
CREATE PROCEDURE sample_no_text(tables TEXT) LANGUAGE plpgsql AS $$
DECLARE
  change TEXT;
BEGIN
  FOR change IN
    SELECT format('ALTER TABLE %s %s', attrelid::regclass, string_agg(format('ALTER %I SET STATISTICS 0', attname), ', '))
    FROM pg_attribute WHERE attrelid IN (SELECT to_regclass(value) FROM json_each(tables)) AND attnum > 0 AND NOT attisdropped
      AND atttypid <> ALL ('{bigint, integer, boolean}'::regtype[]) AND attname NOT IN ('project', 'agent', 'kind', 'status', 'model')
    GROUP BY attrelid
  LOOP
    EXECUTE change;
  END LOOP;
END $$;

-- What ranking needs to know of the whole store, so that no search counts it.
CREATE TABLE totals (documents BIGINT NOT NULL, words BIGINT NOT NULL, sessions BIGINT NOT NULL);
INSERT INTO totals VALUES (0, 0, 0);
CREATE FUNCTION count_sessions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE totals SET sessions = sessions + CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END;
  RETURN NULL;
END $$;
CREATE TRIGGER counted AFTER INSERT OR DELETE ON sessions FOR EACH ROW EXECUTE FUNCTION count_sessions();
