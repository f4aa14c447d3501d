package replica

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

// stamp returns the payload that a hub keeps and gives out for a member's record. traces are those of its subject.
func (in *intake) stamp(ctx context.Context, e store.Edition, traces []store.Trace) (string, error) {
	switch e.Kind {
	case store.MemoryRecord:
		return rewrite(in, e, fitMemory, func(m *session.Memory) error { return in.stampMemory(ctx, m, e, traces) })
	case store.StrikeRecord:
		return rewrite(in, e, fitStrike, func(k *session.Strike) error { return in.stampStrike(ctx, k) })
	case store.ReportRecord:
		return rewrite(in, e, fitReport, func(report *session.Report) error { return in.stampReport(ctx, report, e.Subject) })
	case store.ReviewRecord:
		return rewrite(in, e, fitReview, func(v *review) error { return in.stampReview(ctx, v, e.Subject) })
	case store.TranscriptRecord:
		return rewrite(in, e, fitExcerpt, func(x *excerpt) error { return in.stampExcerpt(ctx, x) })
	}
	return "", refused("a record of a kind that this hub does not take")
}

// rewrite returns a record's payload once its value has been cleaned and edited.
func rewrite[T any](in *intake, e store.Edition, fit func(*T, store.Edition) bool, edit func(*T) error) (string, error) {
	const longestSubject, highestRank = 100, 1 << 40
	editions := decode(in.settling, []store.Edition{e}, fit)
	if len(editions) == 0 {
		return "", errNeedless // decode has refused it
	}
	record := editions[0].Record
	if record.Subject != e.Subject || len(e.Subject) > longestSubject || record.Rank != e.Rank || e.Rank < 0 || e.Rank > highestRank ||
		slices.ContainsFunc(record.Seen, func(sum string) bool { return len(sum) != len(e.Sum) || !project.IsHash(sum) }) {
		return "", refused("a malformed %s from this device", e.Kind)
	}
	in.secrets.Hide(&record.Value)
	if err := edit(&record.Value); err != nil {
		return "", err
	}
	return record.Payload(), nil
}

func (in *intake) stampMemory(ctx context.Context, m *session.Memory, e store.Edition, traces []store.Trace) error {
	known, err := in.tx.MemoriesNamed(ctx, []string{m.ID})
	if err != nil {
		return err
	}
	before := append(known, session.Memory{Project: in.project})[0]
	if !isTeams(m.Project, m.Audience) || before.Project != in.project || slices.ContainsFunc(traces, func(t store.Trace) bool { return t.Project != in.project }) {
		return refused("%s, which is not of this project", m.ID)
	}
	m.Author, m.Reviewer, m.Device, m.Team = in.caller.Name, in.caller.Name, session.MachineOf(in.caller.Name), true
	// Who rules on a teammate's words does not become their author, and who supersedes them has not approved them.
	if before.Text == m.Text {
		if m.Author = before.Author; m.Status == session.Superseded && before.Reviewer != "" {
			m.Reviewer = before.Reviewer
		}
	}
	proposed := slices.ContainsFunc(traces, func(t store.Trace) bool { return t.Kind == store.ProposalRecord && t.Sum == e.Sum })
	switch waits := before.ID == "" || before.Status == session.Proposed; {
	case proposed && (!waits || !in.reviews):
		return errNeedless // it is a reviewer's to rule on, or one has
	case in.reviews:
		return nil
	case !waits || before.ID != "" && before.Author != in.caller.Name:
		return refused("a change to %s, which takes the review right; it holds only on this device", m.ID)
	// A reviewer accepts a proposal by its id, some time after reading it.
	case before.ID != "" && before.Text != m.Text && m.Status == session.Promoted:
		return refused("new words for %s, which a reviewer may have read already; remember them anew to propose them", m.ID)
	}
	return in.propose(ctx, *m, e.Entry)
}

// propose puts before the team's reviewers a memory whose sender may not promote it. No teammate's device gets it until then.
func (in *intake) propose(ctx context.Context, m session.Memory, e store.Entry) error {
	verdict := refused("%s as a memory, which takes the review right; it waits on the hub as a proposal", m.ID)
	if m.Status == session.Promoted {
		m.Status, m.Proposed = session.Proposed, time.Now().UTC()
	} else {
		m.Status, verdict = session.Superseded, errNeedless // its author has taken it back
	}
	m.Reviewer, m.Reviewed, m.Supersedes, m.Beside, m.EditOf, e.Payload = "", time.Time{}, []string{}, nil, "", ""
	_, err := in.add(ctx, store.ProposalRecord, e)
	if err = errors.Join(err, in.tx.SaveMemory(ctx, m)); err != nil {
		return err
	}
	return verdict
}

func (in *intake) stampStrike(ctx context.Context, k *session.Strike) error {
	known, err := in.tx.StrikesNamed(ctx, []string{k.ID})
	switch {
	case err != nil:
		return err
	case !isTeams(k.Project, k.Audience) || len(known) > 0 && known[0].Project != in.project:
		return refused("%s, which is not of this project", k.ID)
	// Any writer may hide a line until a reviewer rules on it, as an agent may.
	case !in.reviews && (k.Status != session.Hidden || k.Instead != "" || len(known) > 0):
		return refused("the ruling on %s, which takes the review right; it holds only on this device", k.ID)
	}
	k.By = in.caller.Name
	return nil
}

func (in *intake) stampReview(ctx context.Context, v *review, subject string) error {
	shared, err := in.isShared(ctx, subject, in.project)
	switch {
	case err != nil:
		return err
	case !in.reviews:
		return refused("the review of session %s, which takes the review right", v.Session.Ref())
	case !shared:
		return refused("the review of session %s, which the hub does not have in this project", v.Session.Ref())
	}
	v.Reviewer = in.caller.Name
	return nil
}

// checkOwner refuses a word on a session that is a chat, a teammate's, or named as the hub names those that are written through it.
func (in *intake) checkOwner(ctx context.Context, about session.Session) error {
	may, err := in.mayWrite(ctx, in.caller.Name, about)
	if err == nil && (!may || team.WriterOf(about.Key) != "" || about.Chat != session.Chat{}) {
		return refused("session %s, which is not this member's to write", about.Ref())
	}
	return err
}

func (in *intake) stampReport(ctx context.Context, report *session.Report, subject string) error {
	if err := in.checkOwner(ctx, report.Session); err != nil {
		return err
	}
	record, recordErr := store.OrZero(in.tx.Session(ctx, report.Session.Key))
	reviewed, reviewErr := in.tx.ReviewOf(ctx, record)
	strikes, strikesErr := in.tx.Strikes(ctx, store.Scope{Projects: []string{in.project}, Audience: session.OwnerOnly, Confined: true})
	stored, err := in.tx.Editions(ctx, store.ReportRecord, []string{subject}, true)
	if err = errors.Join(recordErr, reviewErr, strikesErr, err); err != nil {
		return err
	}
	editions := decode(in.settling, filedUnder(stored[subject], store.OnHub, in.project), fitReport)
	before := append(editions, edition[session.Report]{})[0].Value
	report.Session.Provenance, report.Record = session.Provenance{}, ""
	for _, w := range worksOf(report) {
		if w.Audience != session.OwnerOnly {
			return refused("session %s, which others had a part in", w.Ref())
		}
		w.Device, w.Member = session.MachineOf(in.caller.Name), in.caller.Name
		in.stampItems(w, strikes)
		switch {
		case w.Reviewer == "", w.Reviewer == reviewed.Reviewer && reviewed.Covers(*w):
		case w.Reviewer == reviewed.Reviewer && w.Reviewer != in.caller.Name:
			w.Reviewer = "" // a teammate's review has lapsed
		case in.reviews:
			w.Reviewer = in.caller.Name
		default:
			w.Reviewer = ""
			in.Refuse("session %s as reviewed, which takes the review right; teammates get it marked as unreviewed", w.Ref())
		}
	}
	// Two of a member's devices may both tell of one session.
	if same(before, *report) || report.Whole.Ended.Before(before.Whole.Ended) {
		return errNeedless
	}
	return in.outdate(ctx, editions)
}

// stampItems keeps a teammate's name off words that they never wrote.
func (in *intake) stampItems(w *session.Work, strikes []session.Strike) {
	for i := range w.Items {
		item := &w.Items[i]
		item.From, item.Mark = nil, ""
		if item.By != "" && !slices.ContainsFunc(strikes, func(k session.Strike) bool { return k.By == item.By && k.Instead == item.Text }) {
			item.By = in.caller.Name
		}
	}
}

func (in *intake) stampExcerpt(ctx context.Context, x *excerpt) error {
	if err := in.checkOwner(ctx, x.Session); err != nil {
		return err
	}
	tombstoneOf := func(e sharedEvent) store.Tombstone { return store.Tombstone{Kind: store.OfEvent, Mark: string(e.Hash)} }
	var tombstones []store.Tombstone
	for _, e := range x.Events {
		tombstones = append(tombstones, tombstoneOf(e))
	}
	buried, err := in.tx.Buried(ctx, tombstones)
	x.Events = slices.DeleteFunc(x.Events, func(e sharedEvent) bool { return buried[tombstoneOf(e)] || e.Audience != session.OwnerOnly })
	x.Session.Provenance = session.Provenance{}
	// As with events that are posted, neither a name nor a later time is taken on trust.
	now := time.Now().UTC()
	notAfter(now, &x.Session.Began, &x.Session.Ended)
	for i := range x.Events {
		e := &x.Events[i]
		if notAfter(now, &e.Time); e.Author != "" {
			e.Author = in.caller.Name
		}
	}
	return err
}

// fromTheHub marks a report as that of a session which was written on the hub itself.
func fromTheHub(report *session.Report) {
	device := theHub
	if writer := team.WriterOf(report.Session.Key); writer != "" {
		device += ", by " + writer
	}
	for _, w := range worksOf(report) {
		w.Device, w.Member = device, theHub
	}
}
