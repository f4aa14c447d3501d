package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/baton/baton/session"
)

// ProjectUse says how much has been done in a project.
type ProjectUse struct {
	Key      string    `json:"project"`
	Sessions int       `json:"sessions"`
	Latest   time.Time `json:"latest,omitzero"`
}

// ProjectUses returns that of each project which has a session or a memory, the latest first.
func (r Reader) ProjectUses(ctx context.Context, scope Scope) ([]ProjectUse, error) {
	ended, args := scope.where("s")
	worked, more := scope.where("w")
	remembered, yetMore := scope.where("m")
	return all(ctx, r, func(rows *sql.Rows) (u ProjectUse, err error) {
		err = rows.Scan(&u.Key, &u.Sessions, millis{&u.Latest})
		return u, err
	}, `SELECT project, count(DISTINCT session), max(ended) FROM (
			SELECT s.project, s.id AS session, s.ended FROM sessions s WHERE `+ended+` AND s.parent = '' AND (s.objective <> '' OR s.outcome <> '' OR s.open)
			UNION ALL SELECT w.project, w.session, w.ended FROM snapshots w WHERE `+worked+`
			UNION ALL SELECT m.project, NULL, 0 FROM memories m WHERE `+remembered+`) AS used
		WHERE project <> '' GROUP BY project ORDER BY max(ended) DESC, project`, slices.Concat(args, more, yetMore)...)
}

// IndexOf is like [Reader.Index], for the sessions of an agent and those that worked on some branches. Either may be left empty.
func (r Reader) IndexOf(ctx context.Context, scope Scope, agent string, branches []string, limit int) ([]session.IndexLine, error) {
	condition, args := sessionsIn(scope)
	if agent != "" {
		condition, args = condition+" AND s.agent = ?", append(args, agent)
	}
	if len(branches) > 0 {
		worked, more := WorkQuery{Branches: branches}.where(scope)
		condition, args = condition+" AND s.id IN (SELECT w.session FROM snapshots w WHERE "+worked+")", append(args, more...)
	}
	return r.index(ctx, scope, condition, args, limit)
}

// IndexLineOf returns a session's line, which a subagent has too. It is blank if the session ended out of scope.
func (r Reader) IndexLineOf(ctx context.Context, scope Scope, s Record) (session.IndexLine, error) {
	condition, args := scope.where("s")
	line, err := OrZero(one(ctx, r, func(rows *sql.Rows) (line session.IndexLine, err error) {
		line.Session, line.Project = s.Session, s.Project
		err = rows.Scan(&line.Branch, &line.Objective, &line.Outcome, inJSON{&line.Files})
		return line, err
	}, "SELECT s.branch, s.objective, s.outcome, s.files FROM sessions s WHERE "+condition+" AND s.id = ?", append(args, s.Row)...))
	line.Key, line.Ref, line.Dropped, line.Files = s.Key, s.Ref(), s.Dropped, append([]string{}, line.Files...)
	return line, err
}
