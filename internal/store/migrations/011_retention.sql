-- The account that each session had when retention took its events out of the archive, as
-- JSON under zstd. It cannot be made again: of the events only stubs are left, of the kind 'expired'.
CREATE TABLE remnants (
  session INTEGER PRIMARY KEY,
  data    BLOB NOT NULL
);
