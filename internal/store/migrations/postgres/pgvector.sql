-- Run whenever pgvector has become available. It keeps a copy of the table vectors, one row an event.

CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE embeddings (
  model     TEXT COLLATE "C" NOT NULL,
  session   BIGINT NOT NULL,
  last_seq  BIGINT NOT NULL,
  seq       INTEGER NOT NULL,
  embedding halfvec NOT NULL
);
ALTER TABLE embeddings ALTER embedding SET STATISTICS 0;
CREATE INDEX embeddings_by_session ON embeddings (model, session, last_seq);

-- Package embed packs a number and a scale, each four bytes, and then one signed byte a dimension. A cosine needs no scale.
CREATE FUNCTION unpack_vectors(data BYTEA, dimensions INTEGER) RETURNS TABLE (seq INTEGER, embedding halfvec) LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
  WITH runs AS MATERIALIZED (
    SELECT substr(data, start, 8 + dimensions) AS packed FROM generate_series(1, length(data), 8 + dimensions) AS start)
  SELECT get_byte(packed, 0) | (get_byte(packed, 1) << 8) | (get_byte(packed, 2) << 16) | (get_byte(packed, 3) << 24),
    ARRAY(SELECT (get_byte(packed, 7 + i) # 128) - 128 FROM generate_series(1, dimensions) AS i)::halfvec
  FROM runs;
END;

CREATE FUNCTION copy_vectors() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM embeddings WHERE (model, session, last_seq) = (OLD.model, OLD.session, OLD.last_seq);
  INSERT INTO embeddings SELECT NEW.model, NEW.session, NEW.last_seq, * FROM unpack_vectors(NEW.data, NEW.dimensions::INTEGER);
  RETURN NULL;
END $$;
CREATE TRIGGER copied AFTER INSERT OR UPDATE OR DELETE ON vectors FOR EACH ROW EXECUTE FUNCTION copy_vectors();

INSERT INTO embeddings SELECT model, session, last_seq, seq, embedding FROM vectors, unpack_vectors(data, dimensions::INTEGER);
