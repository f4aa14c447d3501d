package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/session"
)

// A stray is a row whose session is missing from the table of sessions.

func tablesOfSessions() []string {
	fates := fates()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fates)), func(table string) bool { return fates[table] != withSession && fates[table] != withAnyLoss })
}

// Strays returns, for each session that has rows in other tables and none of its own, the names of those tables.
func (r Reader) Strays(ctx context.Context) (map[int64][]string, error) {
	strays := map[int64][]string{}
	for _, table := range tablesOfSessions() {
		rows, err := all(ctx, r, scanValue[int64], "SELECT DISTINCT session FROM "+table+" t WHERE session <> 0 AND NOT EXISTS (SELECT 1 FROM sessions s WHERE s.id = t.session)")
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			strays[row] = append(strays[row], table)
		}
	}
	return strays, nil
}

// Adopt gives strays their session back, if one of them says which it was or indexed does.
// Otherwise it deletes them, and returns ErrNotFound.
func (tx *Tx) Adopt(ctx context.Context, row int64, indexed session.Session) (Record, error) {
	w, err := tx.anyWorkOf(ctx, row)
	if err != nil {
		return Record{}, err
	}
	s := Record{Session: session.Session{Key: w.Key, Began: w.Began, Ended: w.Ended}, Project: w.Project, Audience: w.Audience, Stage: Archived}
	if w.ID == "" {
		if s, err = tx.recordOfEvents(ctx, row, indexed); err != nil {
			return s, err
		}
	}
	// A hook may have stored the session afresh since.
	again, err := OrZero(tx.Session(ctx, s.Key))
	if s.ID == "" || again.Row != 0 {
		for _, table := range tablesOfSessions() {
			err = errors.Join(err, tx.exec(ctx, "DELETE FROM "+table+" WHERE session = ?", row))
		}
		return Record{}, cmp.Or(err, ErrNotFound)
	}
	if err == nil {
		s.LastSeq, err = one(ctx, tx.Reader, scanValue[int], "SELECT coalesce(max(last_seq), 0) FROM blocks WHERE session = ?", row)
	}
	if err == nil {
		err = tx.insertSessionAt(ctx, row, &s)
	}
	return s, err
}

// anyWorkOf returns a snapshot or an entry of the log that is filed under a row. It is empty if none can be read.
func (r Reader) anyWorkOf(ctx context.Context, row int64) (session.Work, error) {
	w, err := one(ctx, r, scanJSON[session.Work], "SELECT work FROM snapshots WHERE session = ?", row)
	if errors.Is(OrAbsent(err), ErrNotFound) {
		w, err = one(ctx, r, scanPacked[session.Work], "SELECT data FROM log WHERE session = ?", row)
	}
	return OrZero(w, OrAbsent(err))
}

// recordOfEvents takes a session's times and place from the events that are filed under a row. With no event it is empty.
func (r Reader) recordOfEvents(ctx context.Context, row int64, about session.Session) (s Record, err error) {
	err = r.Stretches(ctx, Record{Row: row}, func(st Stretch) error {
		for _, e := range st.Events {
			if e.Kind == "" {
				continue
			} else if s.ID == "" {
				s = Record{Session: about, Audience: e.Audience, Stage: Archived}
				s.Began = e.Time
			}
			if s.Ended, s.Project = e.Time, e.Project; s.Audience != e.Audience {
				s.Audience = session.Unknown
			}
		}
		return nil
	})
	return s, err
}

// insertSessionAt puts a session in a row of the caller's choice.
func (tx *Tx) insertSessionAt(ctx context.Context, row int64, s *Record) error {
	// The number that it is first given may be that of other strays, so only its own row moves.
	if err := tx.SaveSession(ctx, s); err != nil {
		return err
	}
	given := s.Row
	s.Row = row
	return tx.exec(ctx, "UPDATE sessions SET id = ? WHERE id = ?", row, given)
}
