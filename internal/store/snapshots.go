package store

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/session"
)

// SaveIndexLine replaces a session's index line with one taken from its whole work.
func (tx *Tx) SaveIndexLine(ctx context.Context, s Record, whole session.Work) error {
	return tx.exec(ctx, "UPDATE sessions SET branch = ?, objective = ?, outcome = ?, files = ?, device = ?, reviewer = ? WHERE id = ?",
		whole.Branch, whole.Objective, whole.Outcome, toJSON(append([]string{}, whole.TouchedFiles...)), whole.Device, whole.Reviewer, s.Row)
}

// SaveSnapshots replaces a session's index line and its snapshots.
func (tx *Tx) SaveSnapshots(ctx context.Context, s Record, whole session.Work, branches []session.Work) error {
	err := tx.SaveIndexLine(ctx, s, whole)
	if err == nil && whole.Device == "" {
		err = tx.TouchSession(ctx, s)
	}
	// Rows are numbered on from the last, even if that is about to go, so that a Revision sees every save.
	var row int64
	if err == nil {
		row, err = one(ctx, tx.Reader, scanValue[int64], "SELECT coalesce(max(rowid), 0) FROM snapshots")
	}
	if err == nil {
		err = tx.exec(ctx, "DELETE FROM snapshots WHERE session = ?", s.Row)
	}
	for _, w := range branches {
		if err != nil {
			break
		}
		row++
		lists := w.Snapshot
		w.Snapshot = session.Snapshot{Items: w.Items}
		err = tx.exec(ctx, `INSERT INTO snapshots (rowid, session, project, audience, branch, ended, weight,
			open_todos, touched_files, decisions, errors_encountered, work) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			row, s.Row, w.Project, w.Audience, w.Branch, toMillis(w.Ended), w.Weight,
			toJSON(lists.OpenTodos), toJSON(lists.TouchedFiles), toJSON(lists.Decisions), toJSON(lists.ErrorsEncountered), toJSON(w))
	}
	return err
}

// WorkQuery picks snapshots of some branches.
type WorkQuery struct {
	// Branches is empty for work on any branch.
	Branches []string
	// Until leaves out work that ended later, unless it is zero.
	Until   time.Time
	AtLeast session.Weight
	Limit   int
	// Among, unless it is 0, leaves out what is older than that many works that are more than trivial.
	Among int
}

// Matches reports whether the query, limit aside, would pick w.
func (q WorkQuery) Matches(w session.Work) bool {
	return (len(q.Branches) == 0 || slices.Contains(q.Branches, w.Branch)) &&
		w.Weight >= q.AtLeast && (q.Until.IsZero() || toMillis(w.Ended) <= toMillis(q.Until))
}

// where returns the query's branches and time as a condition on snapshots.
func (q WorkQuery) where(scope Scope) (condition string, args []any) {
	condition, args = scope.where("w")
	if len(q.Branches) > 0 {
		branches, names := in("w.branch", q.Branches)
		condition, args = condition+" AND "+branches, append(args, names...)
	}
	if !q.Until.IsZero() {
		condition, args = condition+" AND w.ended <= ?", append(args, toMillis(q.Until))
	}
	return condition, args
}

// Revision returns a text that changes when the snapshots of a query's branches and time
// do: when one is saved, removed, dropped or closed, or is self's. It reads none of them.
func (r Reader) Revision(ctx context.Context, scope Scope, q WorkQuery, self session.Key) (string, error) {
	condition, args := q.where(scope)
	return one(ctx, r, scanValue[string], `SELECT concat_ws(' ', count(*), max(w.rowid), sum(w.ended),
		sum(CASE WHEN s.open THEN w.rowid ELSE 0 END), sum(CASE WHEN s.dropped THEN w.rowid ELSE 0 END), sum(CASE WHEN s.native_id = ? THEN w.rowid ELSE 0 END))
		FROM snapshots w JOIN sessions s ON s.id = w.session WHERE `+condition, append([]any{self.ID}, args...)...)
}

// Works returns the latest snapshots that the user has not dropped, newest first.
func (r Reader) Works(ctx context.Context, scope Scope, q WorkQuery) ([]session.Work, error) {
	condition, args := q.where(scope)
	if q.Among > 0 {
		condition, args = condition+" AND "+sinceNth("snapshots w WHERE "+condition+" AND w.weight > 0", q.Among), slices.Repeat(args, 2)
	}
	// The inner query sorts the index alone, so that only the chosen rows are read.
	newest, args := r.engine.newest("rowid", "snapshots w WHERE "+condition+" AND w.weight >= ? AND NOT (SELECT s.dropped FROM sessions s WHERE s.id = w.session)",
		append(args, q.AtLeast), scope, q)
	return r.works(ctx, "w.rowid IN ("+newest+")", args...)
}

// sinceNth is a condition on w: that it is no older than the nth latest of the snapshots that a FROM clause picks.
func sinceNth(from string, n int) string {
	return "w.ended >= coalesce((SELECT w.ended FROM " + from + " ORDER BY w.ended DESC LIMIT 1 OFFSET " + strconv.Itoa(n-1) + "), 0)"
}

func latest(column, from, ended string, limit int) string {
	return "SELECT w." + column + " FROM " + from + " ORDER BY " + ended + " DESC, w.session DESC" + limitOf(limit)
}

// newest first finds how far back to go. Given a list of projects or branches, SQLite
// stops early in each only if one table is read, in just the order of its index.
func (sqlite) newest(column, from string, args []any, _ Scope, q WorkQuery) (string, []any) {
	if q.Among == 0 {
		from, args = from+" AND "+sinceNth(from, q.Limit), slices.Repeat(args, 2)
	}
	if len(q.Branches) > 0 {
		// Without the plus it would save a sort by going through the snapshots of every branch.
		return latest(column, from, "+w.ended", q.Limit), args
	}
	return latest(column, from, "w.ended", q.Limit), args
}

// newest reads the end of the index for each project and branch. Given a list of them, PostgreSQL would sort all of their snapshots.
func (server) newest(column, from string, args []any, scope Scope, q WorkQuery) (string, []any) {
	if scope.AllProjects {
		return latest(column, from, "w.ended", q.Limit), args
	}
	places, lists := "(SELECT DISTINCT value FROM json_each(?)) project", []any{toJSON(scope.Projects)}
	if from += " AND w.project = project.value"; len(q.Branches) > 0 {
		places, lists = places+", (SELECT DISTINCT value FROM json_each(?)) branch", append(lists, toJSON(q.Branches))
		from += " AND w.branch = branch.value"
	}
	each := latest("rowid, w.ended, w.session", from, "w.ended", q.Limit)
	return latest(column, places+", LATERAL ("+each+") w", "w.ended", q.Limit), append(lists, args...)
}

// Places returns where each branch's latest real work was done, newest first.
func (r Reader) Places(ctx context.Context, scope Scope) ([]session.Place, error) {
	condition, args := scope.where("w")
	return all(ctx, r, func(rows *sql.Rows) (p session.Place, err error) {
		err = rows.Scan(&p.Project, &p.Branch, &p.Root)
		return p, err
	}, `SELECT project, branch, coalesce(work ->> 'root', '') FROM snapshots WHERE rowid IN (
		SELECT id FROM (SELECT w.rowid AS id, row_number() OVER (PARTITION BY w.project, w.branch ORDER BY w.ended DESC, w.session DESC) AS age
			FROM snapshots w JOIN sessions s ON s.id = w.session WHERE `+condition+` AND w.weight >= ? AND NOT s.dropped) aged WHERE age = 1)
		ORDER BY ended DESC, rowid`, append(args, session.Discussed)...)
}

// WorksOf returns a session's snapshots.
func (r Reader) WorksOf(ctx context.Context, scope Scope, s Record) ([]session.Work, error) {
	condition, args := scope.where("w")
	return r.works(ctx, condition+" AND w.session = ?", append(args, s.Row)...)
}

const (
	selectWork      = "SELECT s.open, w.work, w.open_todos, w.touched_files, w.decisions, w.errors_encountered"
	fromWorks       = " FROM snapshots w JOIN sessions s ON s.id = w.session WHERE "
	newestWorkFirst = " ORDER BY w.ended DESC, w.session DESC, w.rowid"
)

func scanWork(rows *sql.Rows) (w session.Work, err error) {
	var open bool
	err = rows.Scan(&open, inJSON{&w}, inJSON{&w.OpenTodos}, inJSON{&w.TouchedFiles}, inJSON{&w.Decisions}, inJSON{&w.ErrorsEncountered})
	w.Open = open
	return w, err
}

func (r Reader) works(ctx context.Context, condition string, args ...any) ([]session.Work, error) {
	if r.remembered != nil {
		return r.rememberedWorks(ctx, condition, args)
	}
	return all(ctx, r, scanWork, selectWork+fromWorks+condition+newestWorkFirst, args...)
}

// Index returns the index lines of the latest sessions, newest first. A limit below 1 means all.
func (r Reader) Index(ctx context.Context, scope Scope, limit int) ([]session.IndexLine, error) {
	if limit < 1 {
		limit = math.MaxInt
	}
	condition, args := sessionsIn(scope)
	return r.index(ctx, scope, condition, args, limit)
}

// Recent is like Index, but quick in a long history: it lists only the sessions of the scope's latest snapshots.
func (r Reader) Recent(ctx context.Context, scope Scope, limit int) ([]session.IndexLine, error) {
	condition, args := scope.where("w")
	newest, args := r.engine.newest("session", "snapshots w WHERE "+condition, args, scope, WorkQuery{Limit: limit})
	return r.index(ctx, scope, "s.id IN ("+newest+")", args, limit)
}

func (r Reader) index(ctx context.Context, scope Scope, condition string, args []any, limit int) ([]session.IndexLine, error) {
	// A line tells of its whole session, which may have had other audiences too.
	heard, more := Scope{AllProjects: true, Audience: scope.Audience}.where("s")
	// Only a chat is a job. To prepare what counts its runs would cost a start in a folder a third of a millisecond.
	runs := "0"
	if scope.AllProjects || slices.ContainsFunc(scope.Projects, func(key string) bool { return session.Place{Project: key}.InChat() }) {
		runs, heard = runsOfJob, heard+" AND "+notRepeat
	}
	condition, args = scope.wholly(condition+" AND "+heard, append(args, more...))
	return all(ctx, r, func(rows *sql.Rows) (line session.IndexLine, err error) {
		var s Record
		err = rows.Scan(append(s.fields(), &line.Branch, &line.Objective, &line.Outcome, inJSON{&line.Files}, &line.Runs)...)
		line.Session, line.Ref, line.Project, line.Dropped = s.Session, s.Ref(), s.Project, s.Dropped
		return line, err
	}, "SELECT "+recordColumns+", s.branch, s.objective, s.outcome, s.files, "+runs+" FROM sessions s WHERE "+condition+
		" AND parent = '' AND (objective <> '' OR outcome <> '') ORDER BY ended DESC, id DESC"+limitOf(limit), args...)
}
