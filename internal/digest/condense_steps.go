package digest

import "slices"

// stepsFor returns few steps that leave the repository as all those of some turns did. Their checks are left out.
func stepsFor(turns []*turn) []step {
	l := replay(turns)
	latest := map[stepKind]step{}
	for _, t := range turns {
		for _, s := range t.Steps {
			latest[s.Kind] = step{Kind: s.Kind, Event: s.Event, Time: s.Time}
		}
	}
	settled, dirty := latest[edited], latest[edited]
	settled.Settled, settled.Time = true, turns[0].Began
	for _, file := range l.touched() {
		s := &settled
		if l.dirty[file] != "" {
			s = &dirty
		}
		s.Files, s.Times = append(s.Files, file), append(s.Times, l.edits[file])
	}
	l.request.Detail = ""
	steps := slices.Concat([]step{settled}, l.commitSteps(latest[pushed]),
		[]step{l.request, latest[merged], latest[clean], dirty, {Kind: staged, Files: slices.Compact(slices.Sorted(slices.Values(l.staged)))}})
	steps = slices.DeleteFunc(steps, func(s step) bool { return s.Kind == "" || (s.Kind == edited || s.Kind == staged) && len(s.Files) == 0 })
	// A subagent's steps are sorted in by time, which must not change the order of these.
	for i := 1; i < len(steps); i++ {
		if steps[i].Time.Before(steps[i-1].Time) {
			steps[i].Time = steps[i-1].Time
		}
	}
	return steps
}

// commitSteps returns the commits that stand, with the last push and fork in their places.
func (l *ledger) commitSteps(push step) (steps []step) {
	for i, c := range l.commits {
		if !c.pushed && push.Kind != "" {
			steps, push = append(steps, step{Kind: pushed, Event: push.Event}), step{}
		}
		steps = append(steps, step{Kind: committed, Event: c.Event, Time: c.Time, Text: c.Text, Hash: c.Hash})
		if i+1 == l.shared {
			steps = append(steps, step{Kind: forked})
		}
	}
	return append(steps, push)
}
