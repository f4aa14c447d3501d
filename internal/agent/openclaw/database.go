package openclaw

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/safefile"
)

const (
	eventsTable   = "transcript_events"
	windowsTable  = "session_windows"
	nodesTable    = "session_nodes"
	archivesTable = "session_transcript_archives"
	rewritesTable = "transcript_rewrite_watermarks"
	// rowsPerQuery keeps each read short.
	rowsPerQuery = 500
	// largestEvent is well above OpenClaw's own limit for a compressed row.
	largestEvent = 64 << 20
)

// database is the store that holds a row for each line of the old files. It implements [livedb.Format].
type database struct{}

func (database) Recognise(db *livedb.DB) bool {
	return db.Has(eventsTable) || filepath.Base(db.Path) == databaseName
}

func (database) Sessions(ctx context.Context, db *livedb.DB, since time.Time) ([]livedb.Session, error) {
	if !db.Has(eventsTable) && precedesSessions(db) {
		return nil, nil
	}
	events, err := db.Table(ctx, eventsTable, "session_id", "seq", "event_json")
	if err != nil {
		return nil, err
	}
	windows, err := readWindows(ctx, db, since)
	if err != nil {
		return nil, err
	}
	all, archived, err := readNodes(ctx, db)
	if err != nil {
		return nil, err
	}
	settings := storeOf(db.Path).settings()
	var sessions []livedb.Session
	for _, w := range windows {
		id, e := w.Text("session_id"), all.of(w.Text("session_key"))
		e.spawnedBy = cmp.Or(e.spawnedBy, w.Text("spawned_by"))
		p := newParser(id, e, all, settings)
		p.archived = archived[e.Conversation] || e.current != "" && e.current != id
		about, _ := json.Marshal(p.describe()) // our own types always encode
		sessions = append(sessions, livedb.Session{ID: id, Stamp: w.Stamp() + string(about), Read: func(ctx context.Context, resume []byte) (livedb.Content, error) {
			return readRows(ctx, db, events, p, w.Text("generation"), resume)
		}})
	}
	return sessions, nil
}

// precedesSessions reports whether a database is that of a version which kept its sessions in files.
func precedesSessions(db *livedb.DB) bool {
	if db.Has(windowsTable) || db.Has(nodesTable) {
		return false
	}
	return safefile.Exists(storeOf(db.Path).list()) || db.Has("auth_profile_store") && !db.Has("conversations")
}

// readWindows returns a row for each session, with what changes when its events do.
func readWindows(ctx context.Context, db *livedb.DB, since time.Time) ([]livedb.Row, error) {
	table := nameOf(db, windowsTable)
	windows, err := db.Table(ctx, table, "session_id", "session_key")
	if err != nil {
		return nil, err
	}
	query := "SELECT " + windows.Select("session_id", "session_key", "spawned_by") + stampColumns(ctx, db, "w.session_id") + " FROM " + table + " w"
	order := " ORDER BY " + cmp.Or(windows.Select("created_at"), "1") + ", 1"
	if since.IsZero() || !windows.Has("updated_at") {
		return db.Query(ctx, query+order)
	}
	return db.Query(ctx, query+" WHERE updated_at >= ?"+order, since.UnixMilli())
}

// nameOf returns a table's name, or its first one in a database that still has that.
func nameOf(db *livedb.DB, table string) string {
	if first := map[string]string{windowsTable: "sessions", nodesTable: "session_entries"}[table]; !db.Has(table) && db.Has(first) {
		return first
	}
	return table
}

// stampColumns adds "last" and "generation" to a query. They change with the events of the session whose id an expression gives.
func stampColumns(ctx context.Context, db *livedb.DB, id string) string {
	columns := ", (SELECT max(seq) FROM " + eventsTable + " e WHERE e.session_id = " + id + ") AS last"
	if rewrites, err := db.Table(ctx, rewritesTable); err == nil && rewrites.Has("generation") {
		columns += ", (SELECT generation FROM " + rewritesTable + " r WHERE r.session_id = " + id + ") AS generation"
	}
	return columns
}

// readNodes returns the entries, and the keys of those that the owner has archived.
func readNodes(ctx context.Context, db *livedb.DB) (all entries, archived map[string]bool, err error) {
	table := nameOf(db, nodesTable)
	if !db.Has(table) {
		return nil, nil, nil // the keys alone say who is talking
	}
	nodes, err := db.Table(ctx, table, "session_key", "entry_json")
	if err != nil {
		return nil, nil, err
	}
	rows, err := db.Query(ctx, "SELECT "+nodes.Select("session_key", "entry_json", "archived_at")+" FROM "+table+" ORDER BY session_key")
	archived = map[string]bool{}
	for _, row := range rows {
		all = append(all, parseEntry(row.Text("session_key"), row.Text("entry_json")))
		archived[row.Text("session_key")] = !row.IsNull("archived_at")
	}
	return all, archived, err
}

// bookmark is where the reading of a session's rows stopped.
type bookmark struct {
	Generation string  `json:"g"`
	Seq        int64   `json:"s"`
	Parser     *parser `json:"p"`
}

func readRows(ctx context.Context, db *livedb.DB, events livedb.Table, p *parser, generation string, resume []byte) (content livedb.Content, err error) {
	at := bookmark{Generation: generation, Seq: -1, Parser: p}
	// Without a generation, nothing would show that earlier rows were rewritten.
	if generation != "" && gjson.GetBytes(resume, "g").Str == generation {
		content.Resumed = json.Unmarshal(resume, &at) == nil
	}
	for {
		rows, err := db.Query(ctx, "SELECT "+events.Select("seq", "event_json", "event_zstd")+" FROM "+eventsTable+
			" WHERE session_id = ? AND seq > ? ORDER BY seq LIMIT ?", p.id, at.Seq, rowsPerQuery)
		if err != nil {
			return content, err
		}
		for _, row := range rows {
			at.Seq = row.Int("seq")
			record, known := recordIn(row)
			if known {
				found, ok := p.events(record)
				content.Events, known = append(content.Events, found...), ok
			}
			if !known {
				content.Skipped++
			}
		}
		if len(rows) < rowsPerQuery {
			break
		}
	}
	content.Session = p.describe()
	content.Resume, err = json.Marshal(at)
	return content, err
}

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(largestEvent)) // the options are valid
	return d
})

func recordIn(row livedb.Row) (gjson.Result, bool) {
	text := row.Text("event_json")
	if row.IsNull("event_json") {
		plain, err := decompressor().DecodeAll([]byte(row.Text("event_zstd")), nil)
		if text = string(plain); err != nil {
			return gjson.Result{}, false
		}
	}
	return gjson.Parse(text), json.Valid([]byte(text))
}

// lookUp returns the key that a database has for a session which is now a file, and all its entries.
// A database that cannot be read has neither, and is reported when it is read for its own sessions.
func lookUp(ctx context.Context, path, id string) (key string, all entries) {
	if !livedb.Is(path) {
		return "", nil
	}
	_ = livedb.Glance(ctx, path, func(db *livedb.DB) (err error) {
		for _, table := range []string{archivesTable, windowsTable} {
			if rows, _ := db.Query(ctx, "SELECT session_key FROM "+table+" WHERE session_id = ?", id); len(rows) > 0 {
				key = rows[0].Text("session_key")
			}
		}
		all, _, err = readNodes(ctx, db)
		return err
	})
	return key, all
}
