package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/baton/baton/session"
)

// Filter narrows a search. Its zero fields let all through.
type Filter struct {
	Agent        string
	Branches     []string
	Since, Until time.Time
	// File keeps the sessions that edited this path, a path that ends in it, or one below it.
	File string
}

func (f Filter) onSessions() (condition string, args []any) {
	condition = "TRUE"
	if f.Agent != "" {
		condition, args = condition+" AND s.agent = ?", append(args, f.Agent)
	}
	if f.File != "" {
		condition, args = condition+` AND EXISTS (SELECT 1 FROM json_each(s.files) WHERE instr('/' || value || '/', ?) > 0)`, append(args, "/"+f.File+"/")
	}
	return condition, args
}

func (f Filter) onEvents() (condition string, args []any) {
	condition = "e.identity IS NOT NULL"
	if len(f.Branches) > 0 {
		branches, names := in("e.branch", f.Branches)
		condition, args = condition+" AND "+branches, append(args, names...)
	}
	if !f.Since.IsZero() {
		condition, args = condition+" AND e.time >= ?", append(args, toMillis(f.Since))
	}
	if !f.Until.IsZero() {
		condition, args = condition+" AND e.time < ?", append(args, toMillis(f.Until))
	}
	return condition, args
}

// Span is what ranking needs to know of a session.
type Span struct {
	Row            int64
	LastSeq, Words int
	Began, Ended   time.Time
	Project        string
}

// Spans returns those of the sessions that are in scope and pass the filter. With no rows it returns all that do.
func (r Reader) Spans(ctx context.Context, scope Scope, f Filter, rows []int64) ([]Span, error) {
	inScope, args := sessionsIn(scope)
	if rows != nil {
		inScope, args = eachSessionIn(scope)
	}
	filtered, more := f.onSessions()
	condition, args := inScope+" AND "+filtered, append(args, more...)
	if rows != nil {
		condition, args = condition+" AND s.id IN "+numbersIn, append(args, toJSON(rows))
	}
	return all(ctx, r, func(rows *sql.Rows) (s Span, err error) {
		err = rows.Scan(&s.Row, &s.LastSeq, &s.Words, millis{&s.Began}, millis{&s.Ended}, &s.Project)
		return s, err
	}, "SELECT id, last_seq, words, began, ended, project FROM sessions s WHERE "+condition+" ORDER BY id", args...)
}

// Position is an event's place: the row of its session, and its number there.
type Position [2]int64

// Admitted returns those of the positions whose events are in scope and pass the filter, in the order given.
func (r Reader) Admitted(ctx context.Context, scope Scope, f Filter, positions []Position) ([]Position, error) {
	inScope, args := scope.where("e")
	filtered, more := f.onEvents()
	return all(ctx, r, func(rows *sql.Rows) (p Position, err error) {
		err = rows.Scan(&p[0], &p[1])
		return p, err
	}, "SELECT e.session, e.seq FROM json_each(?) p CROSS JOIN events e WHERE e.session = CAST(p.value ->> 0 AS BIGINT) AND e.seq = CAST(p.value ->> 1 AS BIGINT) AND "+
		inScope+" AND "+filtered+" ORDER BY p.key", slices.Concat([]any{toJSON(positions)}, args, more)...)
}

// SessionAt returns the session in a row.
func (r Reader) SessionAt(ctx context.Context, row int64) (Record, error) {
	return one(ctx, r, scanRecord, "SELECT "+recordColumns+" FROM sessions s WHERE id = ?", row)
}

// CurrentEpisodes returns, by number, the session rows of those episodes that no later one supersedes.
func (r Reader) CurrentEpisodes(ctx context.Context, numbers []int64) (map[int64]int64, error) {
	current := map[int64]int64{}
	_, err := all(ctx, r, func(rows *sql.Rows) (number int64, err error) {
		var row int64
		err = rows.Scan(&number, &row)
		current[number] = row
		return number, err
	}, `SELECT id, session FROM episodes e WHERE id IN `+numbersIn+`
		AND NOT EXISTS (SELECT 1 FROM episodes later WHERE later.session = e.session AND later.id > e.id)`, toJSON(numbers))
	return current, err
}

// Episode returns the episode with a number.
func (r Reader) Episode(ctx context.Context, number int64) (session.Episode, error) {
	return one(ctx, r, scanPacked[session.Episode], "SELECT data FROM episodes WHERE id = ?", number)
}
