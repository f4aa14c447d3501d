package why

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

// target is a file or a folder.
type target struct {
	abs string
	// names has its path in the repository, and then its earlier ones. It is empty outside one.
	names []name
}

// name is a path from the top of a worktree.
type name struct {
	path string
	// until is set if the path has since been given to another file.
	until time.Time
}

func absolute(dir, file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(dir, file)
}

// locate finds a path, which may be in another worktree of the project.
func (q *inquiry) locate(dir, file string) target {
	t := target{abs: project.RealPath(absolute(dir, file))}
	switch owner := project.Locate(t.abs); {
	case owner.IsRepo() && owner.Key == q.repo.Key:
		q.repo = repo{owner}
	case owner.IsRepo():
		q.note("This path is in another repository; baton why has more to say in " + owner.Root + ".")
	}
	q.Path = filepath.ToSlash(t.abs)
	if below, err := filepath.Rel(q.repo.Root, t.abs); err == nil && filepath.IsLocal(below) {
		if q.Path = filepath.ToSlash(below); q.repo.IsRepo() {
			t.names = []name{{path: q.Path}}
		}
	}
	return t
}

// follow adds the names that the target had before it was renamed.
func (q *inquiry) follow(ctx context.Context, t *target) {
	const mostRounds = 8
	for round, from := 0, 0; from < len(t.names) && round < mostRounds && q.Path != "."; round++ {
		latest := t.names[from:]
		renames, err := q.repo.renamesInto(ctx, paths(latest), round == 0)
		if err != nil {
			q.note("git could not be asked about renames, so earlier names are not covered.")
			return
		}
		from = len(t.names)
		for _, r := range renames {
			if !covers(latest, r.to, r.time) || covers(t.names, r.from, time.Time{}) {
				continue
			}
			old := name{path: r.from}
			if exists(filepath.Join(q.repo.Root, r.from)) {
				old.until = r.time
			}
			t.names, q.Formerly = append(t.names, old), append(q.Formerly, r.from)
		}
	}
}

func paths(names []name) (all []string) {
	for _, n := range names {
		all = append(all, n.path)
	}
	return all
}

// covers reports whether a file was, at some time, one of the names or below one.
func covers(names []name, file string, at time.Time) bool {
	return slices.ContainsFunc(names, func(n name) bool {
		return (n.path == "." && !isAbs(file) || config.Within(n.path, file)) && (n.until.IsZero() || isBy(at, n.until))
	})
}

// isBy compares an event's time with one from git, which has whole seconds.
func isBy(event, commit time.Time) bool { return event.Before(commit.Add(time.Second)) }

func isAbs(file string) bool { return path.IsAbs(file) || filepath.IsAbs(file) }

func (t target) has(e *digest.Edit) bool {
	file := e.File
	if !isAbs(file) {
		if len(t.names) > 0 {
			return covers(t.names, file, e.Time)
		}
		file = filepath.Join(e.Call.Root, file)
	}
	return t.abs != "" && config.Within(t.abs, project.RealPath(filepath.FromSlash(file)))
}

// traces returns the ways in which a session may have spelled the target.
func (t target) traces() store.Traces {
	if len(t.names) == 0 {
		// Outside git, paths start wherever each session did.
		return store.Traces{Paths: []string{"."}}
	}
	return store.Traces{Paths: append(paths(t.names), filepath.ToSlash(t.abs))}
}

func (q *inquiry) ofPath(ctx context.Context, t target) error {
	q.follow(ctx, &t)
	if found, err := q.tellEdits(ctx, t); err != nil || found {
		return err
	}
	if exists(t.abs) {
		q.note("No recorded session edited it.")
	} else {
		q.note("No recorded session edited it, and there is no such " + either(!strings.ContainsAny(q.Path, "./"), "file or commit", "file") + " now.")
	}
	return nil
}

// tellEdits answers with the sessions that edited a target, and reports whether there are any.
func (q *inquiry) tellEdits(ctx context.Context, t target) (bool, error) {
	records, err := q.reader.SessionsWith(ctx, q.scope, t.traces())
	if err != nil {
		return false, err
	}
	var found []*history
	elsewhere := 0
	for _, record := range records {
		if record.IsReported() && len(t.names) > 0 {
			if elsewhere++; elsewhere <= q.limit {
				q.note("Session " + record.Ref() + " edited it on " + record.Device + ", which has the transcript; baton show gives its snapshot.")
			}
			continue
		}
		h, err := q.load(ctx, record)
		if err != nil {
			return false, err
		}
		for _, e := range h.edits {
			if t.has(e) {
				h.pick(e, ByPath)
			}
		}
		if h.match != "" {
			found = append(found, h)
		}
		// One beyond the limit shows that there are more.
		if len(found) > q.limit {
			break
		}
	}
	q.tell(found, cmp.Or(q.Code, path.Base(q.Path)))
	return len(found)+elsewhere > 0, nil
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
