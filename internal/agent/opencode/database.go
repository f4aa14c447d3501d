package opencode

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/session"
)

// watched is how many of the latest sessions have each of their rows looked at
// for a change. A session's own row lags behind them, but only within a turn.
const watched = 8

// manyMessages is how many make a session too long for a hook to read whole.
const manyMessages = 200

// database is the [livedb.Format].
type database struct{}

// Recognise implements [livedb.Format].
func (database) Recognise(db *livedb.DB) bool {
	return db.Has("session_v2") || db.Has("session") && db.Has("part") || strings.HasPrefix(filepath.Base(db.Path), name)
}

// listed is a session's row. One that opencode 2 has taken over has a row in each schema.
type listed struct {
	livedb.Row
	in    schema
	stamp string
}

// Sessions implements [livedb.Format].
func (database) Sessions(ctx context.Context, db *livedb.DB, since time.Time) ([]livedb.Session, error) {
	schemas, err := schemasOf(ctx, db)
	if err != nil {
		return nil, err
	}
	byID := map[string][]listed{}
	for _, in := range schemas {
		rows, err := in.list(ctx, db, since)
		if err != nil {
			return nil, err
		}
		for _, l := range rows {
			byID[l.Text("id")] = append(byID[l.Text("id")], l)
		}
	}
	sessions := make([]livedb.Session, 0, len(byID))
	for id, rows := range byID {
		s := livedb.Session{ID: id, Read: func(ctx context.Context, resume []byte) (livedb.Content, error) {
			if !since.IsZero() {
				if content, err := readEnd(ctx, db, rows, resume); err != nil || content.Resumed {
					return content, err
				}
			}
			s, err := read(ctx, db, rows, 0)
			return s.content(resume), err
		}}
		for _, l := range rows {
			s.Stamp += l.stamp
		}
		sessions = append(sessions, s)
	}
	slices.SortFunc(sessions, func(a, b livedb.Session) int {
		return cmp.Or(cmp.Compare(byID[a.ID][0].Int("time_created"), byID[b.ID][0].Int("time_created")), cmp.Compare(a.ID, b.ID))
	})
	return sessions, nil
}

// readEnd reads a long session from the start of the last turn that was read before, for a hook that has no
// time for all of it. Changes to earlier rows are left to the worker. After an undo, it resumes nothing.
func readEnd(ctx context.Context, db *livedb.DB, rows []listed, resume []byte) (livedb.Content, error) {
	turns := parseOutline(resume).turns
	if len(turns) == 0 || len(rows) > 1 || rows[0].Int("messages") < manyMessages {
		return livedb.Content{}, nil
	}
	began := turns[len(turns)-1].began
	s, err := read(ctx, db, rows, began)
	first := slices.IndexFunc(s.messages, func(m message) bool { return m.opens && m.created == began })
	if first < 0 || s.undoneFrom != "" {
		return livedb.Content{}, err
	}
	s.messages = s.messages[first:]
	content := s.content(resume)
	content.Resumed = len(content.Retract) == 0
	return content, nil
}

func read(ctx context.Context, db *livedb.DB, rows []listed, from int64) (story, error) {
	latest := slices.MaxFunc(rows, func(a, b listed) int { return cmp.Compare(a.Int("time_updated"), b.Int("time_updated")) })
	s := story{
		Session: session.Session{
			Key: session.Key{Agent: name, ID: latest.Text("id")}, Parent: latest.Text("parent_id"), ForkOf: latest.Text("fork_session_id"),
			Title: latest.Text("title"), Cost: latest.Float("cost"), Archived: latest.Int("time_archived") != 0,
		},
		dir: latest.Text("directory"), undoneFrom: gjson.Get(latest.Text("revert"), "messageID").Str,
	}
	for _, l := range rows {
		records, err := l.in.records(ctx, db, s.ID, from)
		if err != nil {
			return story{}, err
		}
		l.in.add(&s, records)
	}
	return s, nil
}
