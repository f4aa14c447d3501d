package handoff

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/session"
)

// longRun is how many sessions may follow each other, with no word from outside, before a handoff says so.
const longRun = 5

// noteDrift mentions a long run of sessions that nobody else has seen the work of. It reads
// the reflogs as well as the snapshots, since people push by hand, and runs no git.
func (d *Desk) noteDrift(ctx context.Context, s *state) {
	if len(s.own) < longRun || !d.Project.IsRepo() {
		return
	}
	d.restOn(ctx, fact{Kind: tipsOfBranch, Name: s.branch})
	signals, known := d.Project.Signals(s.branch)
	run := slices.IndexFunc(s.own, func(w session.Work) bool {
		// The reflog has whole seconds.
		return w.HasSignal() || slices.ContainsFunc(signals, func(at time.Time) bool { return !at.Before(w.Began.Truncate(time.Second)) })
	})
	if run < 0 {
		run = len(s.own)
	}
	if known && run >= longRun && slices.ContainsFunc(s.own[:run], changed) {
		s.notes = append(s.notes, fmt.Sprintf("No push, merge or pull request was seen in the last %d sessions on this branch.", run))
	}
}
