package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/session"
)

// Finish ends an erasure: it clears the index, the names of files and checkouts,
// and the unused parts of the database. The old pages last until [Store.Purge].
func (er *Eraser) Finish(ctx context.Context) error {
	for _, step := range []func(context.Context, *Eraser) error{er.engine.purgeIndex, purgeNames, er.engine.scrub} {
		if err := step(ctx, er); err != nil {
			return err
		}
	}
	return er.exec(ctx, "UPDATE tombstones SET pending = FALSE WHERE pending")
}

func (er *Eraser) unindex(s Record, e session.Event) {
	text, stream := e.Searchable(), sessionStream(s.Row)
	if text == "" {
		return
	}
	if er.removal[stream] == nil {
		er.removal[stream] = map[int]bool{}
	}
	er.removal[stream][e.Seq], er.documents, er.words = true, er.documents+1, er.words+index.Words(text)
}

func (er *Eraser) unindexEpisode(ctx context.Context, number int64) error {
	episode, err := er.Episode(ctx, number)
	for _, d := range documentsOf(episode) {
		er.documents, er.words = er.documents+1, er.words+index.Words(d.Text)
	}
	er.removal[episodeStream(number)] = nil
	return err
}

// purgeIndex reads every page, rather than look up the terms of what is erased:
// an older baton may have made other terms of the same words.
func (sqlite) purgeIndex(ctx context.Context, er *Eraser) error {
	type edit struct {
		row  int64
		left index.Page
	}
	const pagesAtOnce = 2000
	for after := int64(0); len(er.removal) > 0; {
		var edits []edit
		read, err := all(ctx, er.Reader, func(rows *sql.Rows) (row int64, err error) {
			var data sql.RawBytes
			err = rows.Scan(&row, &data)
			if left, changed := er.removal.From(data); changed {
				edits = append(edits, edit{row, left})
			}
			return row, err
		}, "SELECT rowid, data FROM pages WHERE rowid > ? ORDER BY rowid LIMIT ?", after, pagesAtOnce)
		for _, e := range edits {
			if err == nil && len(e.left.Data) == 0 {
				err = er.exec(ctx, "DELETE FROM pages WHERE rowid = ?", e.row)
			} else if err == nil {
				err = er.exec(ctx, "UPDATE pages SET last_term = ?, data = ? WHERE rowid = ?", e.left.Last, e.left.Data, e.row)
			}
		}
		if err != nil {
			return err
		}
		if len(read) < pagesAtOnce {
			break
		}
		after = read[len(read)-1]
	}
	// Only the sums over all segments are used, so any one of them can take the difference.
	return er.exec(ctx, "UPDATE segments SET documents = documents - ?, words = words - ? WHERE id = (SELECT min(id) FROM segments)", er.documents, er.words)
}

// purgeNames clears what is kept beside the sessions: paths, cursors, further ids and remotes.
func purgeNames(ctx context.Context, er *Eraser) error {
	condemned, err := er.Condemned(ctx)
	for _, t := range condemned {
		if t.Kind == OfProject {
			err = errors.Join(err, er.exec(ctx, "DELETE FROM transcripts WHERE project = ?", t.Mark), er.exec(ctx, "DELETE FROM checkouts WHERE project = ?", t.Mark))
		}
	}
	secrets := er.Graveyard.Secrets
	if err != nil || secrets == nil {
		return err
	}
	for query, change := range map[string]func(key, cleared string) error{
		"SELECT path, path FROM transcripts": func(path, _ string) error {
			return er.exec(ctx, "DELETE FROM transcripts WHERE path = ?", path)
		},
		"SELECT path, cursor FROM transcripts": func(path, cleared string) error {
			return er.exec(ctx, "UPDATE transcripts SET cursor = ? WHERE path = ?", []byte(cleared), path)
		},
		"SELECT native_id, native_id FROM aliases": func(id, _ string) error {
			return er.exec(ctx, "DELETE FROM aliases WHERE native_id = ?", id)
		},
		"SELECT name, name FROM checkouts": func(name, cleared string) error {
			return er.exec(ctx, "UPDATE checkouts SET name = ? WHERE name = ?", cleared, name)
		},
	} {
		var changes [][2]string
		_, err := all(ctx, er.Reader, func(rows *sql.Rows) (key string, err error) {
			var value []byte
			if err = rows.Scan(&key, &value); secrets.Holds(string(value)) {
				changes = append(changes, [2]string{key, secrets.Text(string(value))})
			}
			return key, err
		}, query)
		for _, c := range changes {
			err = errors.Join(err, change(c[0], c[1]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scrub clears the unused middle of each b-tree page. secure_delete zeroes a
// row where it now is, but not the copies that it left in such gaps when SQLite
// moved it between pages. VACUUM would clear them too, by writing the whole database again.
func (sqlite) scrub(ctx context.Context, er *Eraser) error {
	var stale []int64
	_, err := all(ctx, er.Reader, func(rows *sql.Rows) (number int64, err error) {
		var page sql.RawBytes
		err = rows.Scan(&number, &page)
		if gap := gapOf(page); bytes.Count(gap, []byte{0}) < len(gap) {
			stale = append(stale, number)
		}
		return number, err
	}, "SELECT pgno, data FROM sqlite_dbpage WHERE pgno > 1")
	for _, number := range stale {
		var page []byte
		if err == nil {
			page, err = one(ctx, er.Reader, scanValue[[]byte], "SELECT data FROM sqlite_dbpage WHERE pgno = ?", number)
		}
		if clear(gapOf(page)); err == nil {
			err = er.exec(ctx, "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, number)
		}
	}
	return err
}

// gapOf returns the bytes between a b-tree page's cell pointers and its cells, as
// SQLite's file format has them. Other pages start with a page's number, whose
// first byte is below 2 in any database of less than 128 GB.
func gapOf(page []byte) []byte {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	header := 8
	if len(page) < 12 || !slices.Contains([]byte{interiorIndex, interiorTable, leafIndex, leafTable}, page[0]) {
		return nil
	} else if page[0] < leafIndex {
		header = 12
	}
	start, end := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > len(page) {
		return nil
	}
	return page[start:end]
}

// Purge takes what has been erased out of the database's files. It reports false if a reader is in the
// way for longer than patience. Once it has reported true, no reader is left that began before the erasure.
func (s *Store) Purge(ctx context.Context, patience time.Duration) (bool, error) {
	purged, err := s.engine.purge(ctx, s, patience)
	return purged, s.explain(err)
}

func (sqlite) purge(ctx context.Context, s *Store, patience time.Duration) (bool, error) {
	return s.Flush(ctx, patience)
}

// Flush moves the write-ahead log into the database and empties it. It reports false
// if a reader is in the way for longer than patience, which SQLite does not count as an
// error. Once it has reported true, no reader is left that began before the call.
func (s *Store) Flush(ctx context.Context, patience time.Duration) (bool, error) {
	if s.Shared() {
		return true, nil // every commit there is durable
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return false, s.explain(err)
	}
	defer conn.Close()
	var usual int64
	if err := conn.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&usual); err != nil {
		return false, s.explain(err)
	}
	wait := func(millis int64) error {
		_, err := conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", millis))
		return err
	}
	var busy, logged, moved int
	err = errors.Join(wait(patience.Milliseconds()), conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &logged, &moved), wait(usual))
	return err == nil && busy == 0, s.explain(err)
}
