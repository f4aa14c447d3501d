package opencode

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent/livedb"
)

// schema is the session tables of one version. baton reads no others: the file holds credentials too.
type schema struct {
	sessions, columns string
	// contents has the table of the messages, then that of their parts if there is one.
	contents []contents
	add      func(*story, []record)
}

// contents is a table of messages or of parts.
type contents struct {
	table string
	// as gives the columns that a query calls id, owner, kind and rank. A part's owner
	// is its message, and rows are in the order of rank and id.
	as    string
	needs []string
}

// schemasOf probes for the versions that a database has tables of, the older first.
func schemasOf(ctx context.Context, db *livedb.DB) ([]schema, error) {
	var schemas []schema
	if !db.Has("session_v2") || db.Has("session") && db.Has("message") {
		schemas = append(schemas, schema{sessions: "session", add: (*story).addV1, contents: []contents{
			{"message", "id, NULL AS owner, NULL AS kind, time_created AS rank", []string{"id", "time_created"}},
			{"part", "id, message_id, NULL, NULL", []string{"id", "message_id"}},
		}})
	}
	if db.Has("session_v2") {
		v2 := schema{sessions: "session_v2", add: (*story).addV2, contents: []contents{
			{"session_message", "id, NULL AS owner, type AS kind, seq AS rank", []string{"id", "type", "seq"}},
		}}
		if db.Has("session_part") {
			v2.contents = append(v2.contents, contents{"session_part", "NULL, message_id, NULL, ordinal", []string{"message_id", "ordinal"}})
		}
		schemas = append(schemas, v2)
	}
	for i := range schemas {
		if err := schemas[i].probe(ctx, db); err != nil {
			return nil, err
		}
	}
	return schemas, nil
}

func (s *schema) probe(ctx context.Context, db *livedb.DB) error {
	table, err := db.Table(ctx, s.sessions, "id", "directory", "time_created", "time_updated")
	if err != nil {
		return err
	}
	s.columns = table.Select("id", "directory", "time_created", "time_updated",
		"parent_id", "fork_session_id", "title", "revert", "cost", "time_idle", "time_archived")
	for _, c := range s.contents {
		if _, err := db.Table(ctx, c.table, append(c.needs, "session_id", "time_updated", "data")...); err != nil {
			return err
		}
	}
	return nil
}

// list returns the sessions that have been active since a time, with their stamps.
func (s schema) list(ctx context.Context, db *livedb.DB, since time.Time) ([]listed, error) {
	count := "(SELECT count(*) FROM " + s.contents[0].table + " WHERE session_id = s.id) AS messages"
	rows, err := db.Query(ctx, "SELECT "+s.columns+", "+count+" FROM "+s.sessions+" s WHERE time_updated >= ? ORDER BY time_updated DESC, id", since.UnixMilli())
	if err != nil {
		return nil, err
	}
	all := make([]listed, len(rows))
	for i, row := range rows {
		if all[i] = (listed{Row: row, in: s, stamp: row.Stamp()}); i >= watched {
			continue
		}
		sums, err := s.query(ctx, db, row.Text("id"), 0, func(contents) string {
			return "count(*) AS n, total(time_updated % 1000000000) AS updated, total(octet_length(data)) AS size"
		})
		if err != nil {
			return nil, err
		}
		for _, sum := range sums {
			all[i].stamp += sum.Stamp()
		}
	}
	return all, nil
}

// query selects from a session's messages and parts in one statement, so that both are of one moment.
// Unless from is 0, it takes only the messages that were written to from that time on.
func (s schema) query(ctx context.Context, db *livedb.DB, id string, from int64, columns func(contents) string) ([]livedb.Row, error) {
	const ofSession = " WHERE session_id = ?1"
	where := []string{ofSession, ofSession}
	if from != 0 {
		where[0] += " AND time_updated >= " + strconv.FormatInt(from, 10)
		where[1] = " WHERE message_id IN (SELECT id FROM " + s.contents[0].table + where[0] + ")"
	}
	var selects []string
	for i, c := range s.contents {
		selects = append(selects, "SELECT "+columns(c)+" FROM "+c.table+where[i])
	}
	return db.Query(ctx, strings.Join(selects, " UNION ALL "), id)
}

func (s schema) records(ctx context.Context, db *livedb.DB, id string, from int64) ([]record, error) {
	rows, err := s.query(ctx, db, id, from, func(c contents) string { return c.as + ", data" })
	// SQLite would copy all the data to sort it.
	slices.SortFunc(rows, func(a, b livedb.Row) int {
		return cmp.Or(cmp.Compare(a.Int("rank"), b.Int("rank")), cmp.Compare(a.Text("id"), b.Text("id")))
	})
	var records []record
	parts := map[string][]string{}
	for _, row := range rows {
		if owner := row.Text("owner"); owner != "" {
			parts[owner] = append(parts[owner], row.Text("data"))
		} else {
			records = append(records, record{id: row.Text("id"), kind: row.Text("kind"), data: row.Text("data")})
		}
	}
	for i := range records {
		records[i].parts = parts[records[i].id]
	}
	return records, err
}
