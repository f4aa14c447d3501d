package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// sessions reads the whole archive, and compares with it all that was made of it.
func (x *examination) sessions(ctx context.Context) error {
	sessions, err := x.Reader.Sessions(ctx, store.Everywhere())
	audit, refs := x.AuditIndex(), map[int64]string{}
	for i := 0; i < len(sessions) && err == nil; i++ {
		refs[sessions[i].Row] = sessions[i].Ref()
		err = x.session(ctx, sessions[i], audit)
	}
	if x.Report.Sessions = len(sessions); err != nil {
		return err
	}
	faults, rows, err := audit.Faults(ctx)
	if len(rows) > 0 {
		const mostNamed = 5
		var named []string
		for _, row := range rows[:min(mostNamed, len(rows))] {
			named = append(named, refs[row])
		}
		if len(rows) > mostNamed {
			named = append(named, "…")
		}
		faults = append(faults, fmt.Sprintf("it has wrong or missing postings for %s: %s", handoff.Count(len(rows), "session"), strings.Join(named, ", ")))
	}
	for _, fault := range faults {
		x.found(Index, "", fault, func(_ context.Context, rp *repair, _ *store.Tx) (outcome, error) {
			rp.reindex = true
			return outcome{text: "made again from the archive"}, nil
		})
	}
	return err
}

func (x *examination) session(ctx context.Context, s store.Record, audit *store.IndexAudit) error {
	fold, length, complete := &digest.Digest{}, 0, true
	err := x.Stretches(ctx, s, func(st store.Stretch) error {
		audit.Expect(s, st)
		for _, e := range st.Events {
			if complete = complete && !e.IsStub(); e.Identity != "" && e.Kind != "" && !e.IsStub() {
				fold.Add(e)
				x.count(e)
			}
		}
		if length = st.To; st.Fault != "" {
			complete = false
			x.found(Archive, st.Ref(s), st.Fault, func(ctx context.Context, rp *repair, tx *store.Tx) (outcome, error) {
				return rp.recover(ctx, tx, s, st)
			})
		}
		return nil
	})
	if err != nil {
		return err
	}
	if length != s.LastSeq {
		x.found(Archive, s.Ref(), fmt.Sprintf("the session is listed with %d events, and the archive has %d", s.LastSeq, length),
			func(ctx context.Context, rp *repair, tx *store.Tx) (outcome, error) {
				return rp.resize(ctx, tx, s, length)
			})
		return nil
	}
	current, err := x.digest(ctx, s, fold, complete)
	if err != nil || !current {
		return store.Despite(err) // what cannot be read has been found as that
	}
	return store.Despite(x.outline(ctx, s))
}

func (x *examination) count(e session.Event) {
	if e.Kind != session.Observed {
		x.Report.Events++
	}
}

// digest reports whether the session's is sound and of today's rules, so that its snapshots must follow from it.
// Only with a complete archive is there anything to compare it with.
func (x *examination) digest(ctx context.Context, s store.Record, fold *digest.Digest, complete bool) (current bool, err error) {
	stored := &digest.Digest{}
	err = x.Digest(ctx, s, digest.Version, stored)
	what := "its digest is not that of its events"
	if errors.Is(err, store.ErrNotFound) {
		older, err := x.HasDigest(ctx, s)
		if what = "its digest is missing"; err != nil || older || !complete || len(fold.Turns) == 0 {
			return !older, err
		}
	} else if err != nil || !complete || len(stored.Turns) == len(fold.Turns) && agrees(stored, fold) {
		return true, err
	}
	x.found(Digest, s.Ref(), what, func(ctx context.Context, _ *repair, tx *store.Tx) (outcome, error) {
		return outcome{text: "made again from the archive"}, ingest.Refold(ctx, tx, s)
	})
	return false, nil
}

// outline compares a session's snapshots with those that it would get now, unless the worker has yet to get to it.
func (x *examination) outline(ctx context.Context, s store.Record) error {
	subagents, err := x.Subagents(ctx, s.Key)
	if err != nil || slices.ContainsFunc(append(subagents, s), func(s store.Record) bool { return s.Stage == store.Archived }) {
		return err
	}
	out, spoken, err := ingest.Stored(x.Reader, store.Everywhere()).Outline(ctx, s.Key)
	if s.Parent != "" {
		out.Branches = nil // a subagent's work counts as its parent's
	}
	stored, worksErr := x.WorksOf(ctx, store.Everywhere(), s)
	episodes, episodesErr := x.EpisodeNumbers(ctx, s)
	logged, logErr := x.LogOf(ctx, store.Everywhere(), s)
	if err := errors.Join(err, worksErr, episodesErr, logErr); err != nil {
		return err
	}
	again := func(ctx context.Context, _ *repair, tx *store.Tx) (outcome, error) {
		return outcome{text: "made again from the archive"}, tx.SetStage(ctx, s.Key, store.Archived)
	}
	closed := s.Stage == store.Closed && !s.Open && spoken
	switch {
	case !sameWorks(stored, out.Branches):
		x.found(Snapshot, s.Ref(), "its snapshots are not those of its events", again)
	case closed && len(episodes) == 0:
		x.found(Episode, s.Ref(), "it is closed, and has no episode", again)
	case closed && len(logged) == 0 && slices.ContainsFunc(stored, func(w session.Work) bool { return w.Weight != session.Trivial }):
		x.found(Snapshot, s.Ref(), "it is closed, and has no entry in the log", again)
	}
	return nil
}

func sameWorks(stored, made []session.Work) bool {
	return len(stored) == len(made) && !slices.ContainsFunc(made, func(w session.Work) bool {
		return !slices.ContainsFunc(stored, func(other session.Work) bool {
			other.Open = w.Open // that is the session's, as it is now
			return other.Branch == w.Branch && agrees(other, w)
		})
	})
}

// agrees reports whether what is stored is what would be made now. It may lack a member that a later baton has added.
func agrees(stored, made any) bool {
	first, _ := json.Marshal(stored) // our own types always encode
	second, _ := json.Marshal(made)
	return within(gjson.ParseBytes(first), gjson.ParseBytes(second))
}

func within(stored, made gjson.Result) bool {
	switch {
	case stored.Raw == made.Raw:
		return true
	case stored.IsArray() && made.IsArray():
		return slices.EqualFunc(stored.Array(), made.Array(), within)
	case stored.IsObject() && made.IsObject():
		members := made.Map()
		for name, value := range stored.Map() {
			if !within(value, members[name]) {
				return false
			}
		}
		return true
	}
	return false
}
