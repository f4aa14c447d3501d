package forget

import (
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// docsHolding returns the solution docs that tell of a session which goes, or quote what goes.
// They are the user's files, and may be committed, so baton only names them.
func (sv *survey) docsHolding(home config.Home) []string {
	paths := []string{}
	for _, record := range solution.Records(home) {
		for _, d := range solution.Find([]string{record.Dir}, nil) {
			holds := slices.ContainsFunc(strings.Split(d.Text, "\n"), sv.isQuotedIn)
			for _, l := range sv.losses {
				holds = holds || l.whole && d.Tells(l.Key)
			}
			if holds {
				paths = append(paths, sv.secrets.Text(d.Path))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// removeLibraries deletes the records of those whose project is forgotten, or whose folder's name has a forgotten secret.
func removeLibraries(home config.Home, g *store.Graveyard) (err error) {
	for _, record := range solution.Records(home) {
		if g.Secrets.Holds(record.Dir) || g.Covers(session.Event{Place: session.Place{Project: record.Project}, Time: record.Written}) {
			err = errors.Join(err, record.Remove(home))
		}
	}
	return err
}
