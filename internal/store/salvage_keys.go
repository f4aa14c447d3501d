package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/baton/baton/internal/store/carve"
	"github.com/baton/baton/session"
)

// A session's key is in its row and in an index. Where a fault has changed one, nothing says which,
// and a wrong key would look sound ever after. So the one is kept that more of the store bears out.

// mendKeys compares each session's key and parent with what the damaged file's indexes had.
func (sv *salvage) mendKeys(ctx context.Context, indexed map[int64]session.Session) error {
	rows, err := all(ctx, sv.Reader, func(rows *sql.Rows) (s Record, err error) {
		err = rows.Scan(&s.Row, &s.Agent, &s.Source, &s.ID, &s.Parent, &s.Transcript)
		return s, err
	}, "SELECT id, agent, source, native_id, parent, transcript FROM sessions ORDER BY id")
	if err != nil {
		return err
	}
	ids, stores := map[string]bool{}, map[session.Key]int{}
	for _, s := range rows {
		ids[s.ID], ids[indexed[s.Row].ID] = true, true
		stores[session.Key{Agent: s.Agent, Source: s.Source}]++
	}
	for _, s := range rows {
		other := indexed[s.Row]
		// A fault in the index may point it at a session that has no parent.
		if s.Parent != "" && !ids[s.Parent] && other.Parent != "" && ids[other.Parent] {
			if err := sv.exec(ctx, "UPDATE sessions SET parent = ? WHERE id = ?", other.Parent, s.Row); err != nil {
				return err
			}
		}
		if other.ID == "" || other.Key == s.Key {
			continue
		}
		w, err := sv.anyWorkOf(ctx, s.Row)
		if err != nil {
			return err
		}
		borneOut := w.Key == other.Key
		if w.ID == "" && other.ID != s.ID {
			borneOut = strings.Contains(s.Transcript, other.ID) && !strings.Contains(s.Transcript, s.ID)
		} else if w.ID == "" {
			borneOut = stores[session.Key{Agent: other.Agent, Source: other.Source}] > 0 && stores[session.Key{Agent: s.Agent, Source: s.Source}] == 1
		}
		if !borneOut {
			continue
		}
		if err := sv.exec(ctx, "UPDATE OR IGNORE sessions SET agent = ?, source = ?, native_id = ? WHERE id = ?", other.Agent, other.Source, other.ID, s.Row); err != nil {
			return err
		}
	}
	return nil
}

// sessionsIndexed walks the indexes of the table of sessions that hold their keys and their parents.
func (sv *salvage) sessionsIndexed() map[int64]session.Session {
	sessions := map[int64]session.Session{}
	walk := func(index string, columns int, note func(s *session.Session, values []string)) {
		sv.file.Walk(sv.roots[index], func(entry carve.Row) {
			var values []string
			for _, value := range entry.Values {
				if text, isText := value.(string); isText {
					values = append(values, text)
				} else if row, isRow := value.(int64); isRow && len(values) == columns {
					s := sessions[row]
					note(&s, values)
					sessions[row] = s
				}
			}
		})
	}
	walk("sqlite_autoindex_sessions_1", 3, func(s *session.Session, v []string) { s.Key = session.Key{ID: v[0], Agent: v[1], Source: v[2]} })
	walk("sessions_by_parent", 1, func(s *session.Session, v []string) { s.Parent = v[0] })
	return sessions
}
