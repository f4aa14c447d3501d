package hermes

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// sessionsPerQuery keeps each read short.
const sessionsPerQuery = 50

type format struct{}

// Recognise implements [livedb.Format].
func (format) Recognise(db *livedb.DB) bool {
	hasTables := db.Has("sessions") && db.Has("messages")
	named := filepath.Base(db.Path) == databaseName
	return hasTables && named || db.Has("schema_version") && (hasTables || named)
}

// Sessions implements [livedb.Format].
func (format) Sessions(ctx context.Context, db *livedb.DB, since time.Time) ([]livedb.Session, error) {
	d, err := probe(ctx, db)
	if err != nil {
		return nil, err
	}
	var threads []*thread
	if since.IsZero() {
		threads, err = d.threads(ctx, "SELECT id FROM sessions")
	} else {
		threads, err = d.threads(ctx, d.withKin(`SELECT id FROM sessions s WHERE EXISTS (SELECT 1 FROM messages WHERE session_id = s.id AND timestamp >= ?)
			UNION SELECT * FROM (SELECT session_id FROM messages ORDER BY id DESC LIMIT 100)`), since.Unix())
	}
	if err != nil {
		return nil, err
	}
	var sessions []livedb.Session
	for chunk := range slices.Chunk(threads, sessionsPerQuery) {
		prints, err := d.fingerprints(ctx, math.MaxInt64, chunk...)
		if err != nil {
			return nil, err
		}
		for i, t := range chunk {
			sessions = append(sessions, livedb.Session{
				ID: t.ID, Stamp: fmt.Sprint(t.Session, t.audience, prints[i]),
				Read: func(ctx context.Context, resume []byte) (livedb.Content, error) {
					return d.read(ctx, t, prints[i], resume)
				},
			})
		}
	}
	return sessions, nil
}

// database is a state.db with the columns that it turns out to have: they are added without a new schema version.
type database struct {
	*livedb.DB
	profile            string
	sessions, messages livedb.Table
}

func probe(ctx context.Context, db *livedb.DB) (d database, err error) {
	d = database{DB: db, profile: profileOf(project.RealPath(filepath.Dir(db.Path)))}
	if d.sessions, err = db.Table(ctx, "sessions", "id", "source", "started_at"); err == nil {
		d.messages, err = db.Table(ctx, "messages", "id", "session_id", "role", "content", "timestamp")
	}
	return d, err
}

// withKin widens a query for sessions' ids to their ancestors and descendants.
func (d database) withKin(query string) string {
	if !d.sessions.Has("parent_session_id") {
		return query
	}
	return `WITH RECURSIVE kin (id) AS (` + query + `
		UNION SELECT s.parent_session_id FROM kin JOIN sessions s ON s.id = kin.id
		UNION SELECT s.id FROM kin JOIN sessions s ON s.parent_session_id = kin.id) SELECT id FROM kin`
}

// among is a condition that takes a list of ids as one argument, made by [list].
const among = " IN (SELECT value FROM json_each(?))"

func list(ids []string) string {
	data, _ := json.Marshal(ids) // strings always encode
	return string(data)
}

// threads returns the threads of the sessions whose ids a query gives.
func (d database) threads(ctx context.Context, query string, args ...any) ([]*thread, error) {
	found, err := d.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	columns := d.sessions.Select("id", "source", "user_id", "session_key", "chat_id", "chat_type", "thread_id", "display_name", "origin_json",
		"model_config", "parent_session_id", "started_at", "ended_at", "end_reason", "cwd", "git_branch", "git_repo_root",
		"estimated_cost_usd", "actual_cost_usd", "title", "handoff_platform", "archived", "transcript_revision")
	var rows []livedb.Row
	for chunk := range slices.Chunk(found, sessionsPerQuery) {
		var ids []string
		for _, row := range chunk {
			ids = append(ids, row.Text("id"))
		}
		more, err := d.Query(ctx, "SELECT "+columns+" FROM sessions WHERE id"+among, list(ids))
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	return threadsOf(d.profile, rows), nil
}

// fingerprint stands for a thread's rows up to one.
type fingerprint struct {
	lastRow int64
	sum     string
}

// fingerprints takes the text of short rows, and of long ones only the length, which costs no reading.
func (d database) fingerprints(ctx context.Context, lastRow int64, threads ...*thread) ([]fingerprint, error) {
	values := []string{"id", "iif(octet_length(content) < 2000, content, octet_length(content))"}
	for _, column := range []string{"active", "compacted"} {
		values = append(values, d.messages.Select(column))
	}
	if d.messages.Has("tool_calls") {
		values = append(values, "octet_length(tool_calls)")
	}
	values = slices.DeleteFunc(values, func(value string) bool { return value == "" })
	var ids []string
	for _, t := range threads {
		ids = append(ids, t.ids()...)
	}
	rows, err := d.Query(ctx, "SELECT session_id, max(id) AS last, group_concat(concat_ws(' ', "+strings.Join(values, ", ")+")) AS rows"+
		" FROM messages WHERE session_id"+among+" AND +id <= ? GROUP BY session_id", list(ids), lastRow)
	bySession := map[string]livedb.Row{}
	for _, row := range rows {
		bySession[row.Text("session_id")] = row
	}
	prints := make([]fingerprint, len(threads))
	for i, t := range threads {
		for _, link := range t.links {
			row := bySession[link.Text("id")]
			prints[i] = fingerprint{max(prints[i].lastRow, row.Int("last")), session.Hash(prints[i].sum, row.Text("rows"), link.Text("transcript_revision"))}
		}
	}
	return prints, err
}

// rows returns a thread's messages after one row and up to another.
func (d database) rows(ctx context.Context, t *thread, after, upTo int64) ([]message, error) {
	columns := d.messages.Select("session_id", "role", "content", "tool_call_id", "tool_calls", "tool_name", "timestamp", "active", "compacted", "message_uid")
	var messages []message
	for _, id := range t.ids() {
		rows, err := d.Query(ctx, "SELECT "+columns+" FROM messages WHERE session_id = ? AND id > ? AND id <= ? ORDER BY id", id, after, upTo)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			messages = append(messages, messagesOf(row)...)
		}
	}
	return messages, nil
}

// read returns a thread as it stood at a fingerprint.
func (d database) read(ctx context.Context, t *thread, now fingerprint, resume []byte) (livedb.Content, error) {
	var then fingerprint
	var latest float64
	var messages, inherited []message
	resumed := false
	if _, err := fmt.Sscan(string(resume), &then.lastRow, &then.sum, &latest); err == nil {
		prints, err := d.fingerprints(ctx, then.lastRow, t)
		if err == nil && prints[0] == then {
			messages, err = d.rows(ctx, t, then.lastRow, now.lastRow)
			resumed = latest > 0 && standAlone(messages, latest)
		}
		if err != nil {
			return livedb.Content{}, err
		}
	}
	if !resumed {
		var err error
		if messages, err = d.rows(ctx, t, -1, now.lastRow); err == nil && t.original != nil {
			inherited, err = d.rows(ctx, t.original, -1, now.lastRow)
		}
		if err != nil {
			return livedb.Content{}, err
		}
	}
	content := t.content(inherited, messages, resumed)
	for _, m := range messages {
		latest = max(latest, m.timestamp)
	}
	content.Resume = fmt.Append(nil, now.lastRow, " ", now.sum, " ", latest)
	return content, nil
}

// standAlone reports whether messages mean the same without the earlier ones, the
// latest of which is of that time: they are new turns, and no compaction.
func standAlone(messages []message, latest float64) bool {
	return len(messages) == 0 || messages[0].role == "user" &&
		!slices.ContainsFunc(messages, func(m message) bool { return m.timestamp <= latest || m.role == summaryRole })
}
