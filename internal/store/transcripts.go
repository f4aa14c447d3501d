package store

import (
	"context"
	"database/sql"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Transcript is how far a file has been read.
type Transcript struct {
	Path, Agent string
	// Project is that of its last event.
	Project string
	// Size and Modified are those of the file when it was read to its end.
	Size, Modified int64
	Cursor         []byte
	Skipped        int
	// Withheld is the fingerprint of the policy that kept some of its events out.
	Withheld string
}

// Transcripts returns what is known of some files, by path, without their cursors.
func (r Reader) Transcripts(ctx context.Context, paths []string) (map[string]Transcript, error) {
	known := map[string]Transcript{}
	for chunk := range slices.Chunk(paths, idsPerQuery) {
		condition, args := in("path", chunk)
		found, err := all(ctx, r, func(rows *sql.Rows) (t Transcript, err error) {
			err = rows.Scan(&t.Path, &t.Agent, &t.Project, &t.Size, &t.Modified, &t.Skipped, &t.Withheld)
			return t, err
		}, "SELECT path, agent, project, size, modified, skipped, withheld FROM transcripts WHERE "+condition, args...)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			known[t.Path] = t
		}
	}
	return known, nil
}

// Cursor returns where the reading of a file stopped, or nil.
func (r Reader) Cursor(ctx context.Context, path string) ([]byte, error) {
	return OrZero(one(ctx, r, scanValue[[]byte], "SELECT cursor FROM transcripts WHERE path = ?", path))
}

// SaveTranscript records how far a file has been read.
func (tx *Tx) SaveTranscript(ctx context.Context, t Transcript, now time.Time) error {
	return tx.exec(ctx, `INSERT INTO transcripts (path, agent, project, size, modified, cursor, skipped, withheld, read_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (path) DO UPDATE SET agent = excluded.agent, project = excluded.project, size = excluded.size, modified = excluded.modified,
			cursor = excluded.cursor, skipped = excluded.skipped, withheld = excluded.withheld, read_at = excluded.read_at`,
		t.Path, t.Agent, t.Project, t.Size, t.Modified, t.Cursor, t.Skipped, t.Withheld, toMillis(now))
}

// LastHook returns when one of an agent's hooks last fired, or the zero time.
func (r Reader) LastHook(ctx context.Context, agent string) (time.Time, error) {
	return OrZero(one(ctx, r, scanTime, "SELECT fired_at FROM hooks WHERE agent = ?", agent))
}

// SaveHook records that a hook fired.
func (tx *Tx) SaveHook(ctx context.Context, agent string, at time.Time) error {
	return tx.exec(ctx, `INSERT INTO hooks (agent, fired_at) VALUES (?, ?)
		ON CONFLICT (agent) DO UPDATE SET fired_at = excluded.fired_at`, agent, toMillis(at))
}

func scanTime(rows *sql.Rows) (t time.Time, err error) {
	err = rows.Scan(millis{&t})
	return t, err
}

// ReadWhole returns a test for whether a file below a folder, changed since a time, is stored in full as it now is.
// It asks for one row, where [Reader.Transcripts] pays for each file.
func (r Reader) ReadWhole(ctx context.Context, folder string, since time.Time) (func(path string, info fs.FileInfo) bool, error) {
	list, err := one(ctx, r, scanValue[string], `SELECT coalesce(string_agg(size || ' ' || modified || ' ' || path, ?), '')
		FROM transcripts WHERE path > ? AND path < ? AND modified >= ? AND withheld = ''`, "\n", folder, folder+"\U0010FFFF", since.UnixNano())
	read := map[string]bool{}
	for line := range strings.SplitSeq(list, "\n") {
		read[line] = true
	}
	return func(path string, info fs.FileInfo) bool {
		return read[strconv.FormatInt(info.Size(), 10)+" "+strconv.FormatInt(info.ModTime().UnixNano(), 10)+" "+path]
	}, err
}
