package replica

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (s *settling) publishSessions(ctx context.Context, rows []string) error {
	reports := outgoing{}
	for _, row := range rows {
		number, _ := strconv.ParseInt(row, 10, 64) // the store wrote it
		record, err := store.OrZero(s.tx.SessionAt(ctx, number))
		if err == nil && record.Row != 0 {
			err = s.publishSession(ctx, record, reports)
		}
		if err != nil {
			return err
		}
	}
	return s.send(ctx, store.ReportRecord, reports)
}

// publishSession tells of a session wherever it counts as this store's. To a team, a paired device's does.
// Of anyone else's, only a review goes out.
func (s *settling) publishSession(ctx context.Context, record store.Record, reports outgoing) error {
	teammate, _, err := s.ownerOf(ctx, record.Key)
	for _, o := range s.outlets {
		switch {
		case err != nil:
		case teammate == "" && (o.isTeam() || record.Device == ""):
			err = errors.Join(s.publishTranscript(ctx, o, record), s.report(ctx, o, record, reports))
		case o.isTeam() == (teammate != ""):
			err = s.publishReview(ctx, o, record)
		}
	}
	return err
}

// report adds a record for each project in which what may be said of a session has changed.
func (s *settling) report(ctx context.Context, o outlet, record store.Record, reports outgoing) error {
	subject := store.SubjectOf(record.Key)
	works, err := s.tx.WorksOf(ctx, store.Everywhere(), record)
	if err != nil || !slices.ContainsFunc(works, func(w session.Work) bool { return o.sends(subject, w) }) {
		return err
	}
	out, _, outlineErr := ingest.Stored(s.tx.Reader, store.Everywhere()).Outline(ctx, record.Key)
	stored, storedErr := s.tx.Editions(ctx, store.ReportRecord, []string{subject}, true)
	own, err := ownStream(ctx, s.tx.Reader)
	if err = errors.Join(outlineErr, storedErr, err); err != nil {
		return err
	}
	for project, report := range o.reportsOf(record, out) {
		if o.side == store.OnHub {
			fromTheHub(&report)
		}
		editions := decode(s, filedUnder(stored[subject], o.side, project), fitReport)
		next := stream.Record[session.Report]{Subject: subject, Rank: 1, Value: report}
		if len(editions) > 0 {
			// Two devices may read one transcript, and must not outbid each other for ever.
			last := editions[0]
			if same(last.Value, report) || !o.isTeam() && last.from.Stream != own && !report.Whole.Ended.After(last.Value.Whole.Ended) {
				continue
			}
			next.Rank = last.Rank + 1
		}
		reports.add(o.side, project, entryOf(next))
		err = errors.Join(err, s.outdate(ctx, editions))
	}
	return err
}

func (o outlet) sends(subject string, w session.Work) bool {
	return o.admits(w.Project, w.Audience) && (w.Reviewer != "" || o.sendsAll(subject, w.Project))
}

// reportsOf returns, by project, as much of an outline as the user lets travel.
func (o outlet) reportsOf(record store.Record, out digest.Outline) map[string]session.Report {
	subject, reports := store.SubjectOf(record.Key), map[string]session.Report{}
	about := record.Session
	about.Title, about.Provenance = "", session.Provenance{}
	for _, w := range out.Branches {
		if w.Open = false; !o.sends(subject, w) {
			continue
		}
		report := reports[w.Project]
		if report.Branches = append(report.Branches, w); !w.Ended.Before(report.Whole.Ended) {
			report.Whole = w
		}
		report.Session, report.Dropped = about, record.Dropped
		reports[w.Project] = report
	}
	// The title and the story tell of the whole session, and no reviewer has seen them.
	if whole, ok := reports[out.Whole.Project]; ok && len(whole.Branches) == len(out.Branches) && o.sendsAll(subject, out.Whole.Project) {
		whole.Session.Title, whole.Whole, whole.Story = record.Title, out.Whole, slices.Concat(out.Reasons, out.Story)
		whole.Whole.Open = false
		reports[out.Whole.Project] = whole
	}
	return reports
}

// filedUnder returns those of some editions that are in one project and on one side.
func filedUnder(editions []store.Edition, side store.Side, project string) []store.Edition {
	return slices.DeleteFunc(slices.Clone(editions), func(e store.Edition) bool { return e.Project != project || store.SideOf(e.Stream) != side })
}

func worksOf(report *session.Report) []*session.Work {
	works := []*session.Work{&report.Whole}
	for i := range report.Branches {
		works = append(works, &report.Branches[i])
	}
	return works
}

func fitReport(report *session.Report, from store.Edition) bool {
	const mostBranches, mostItems = 200, 20_000
	key := report.Session.Key
	return key.ID != "" && store.SubjectOf(key) == from.Subject && len(report.Branches) > 0 && len(report.Branches) <= mostBranches &&
		len(report.Story) <= mostItems && !slices.ContainsFunc(worksOf(report), func(w *session.Work) bool {
		samePlace := func(other session.Work) bool { return other.Branch == w.Branch && other.Audience == w.Audience }
		first := slices.IndexFunc(report.Branches, samePlace)
		return w.Key != key || w.Project != from.Project || w.Audience == "" || len(w.Items) > mostItems ||
			first >= 0 && slices.ContainsFunc(report.Branches[first+1:], samePlace)
	})
}

// outdate drops the payloads of replaced reports, or a long session would leave one for each turn.
func (s *settling) outdate(ctx context.Context, editions []edition[session.Report]) (err error) {
	for _, e := range editions {
		err = errors.Join(err, s.tx.Outdate(ctx, e.from.Entry))
	}
	return err
}

func (s *settling) applyReports(ctx context.Context, l store.Link, entries []store.Entry) error {
	subjects := subjectsOf(entries)
	stored, err := s.tx.Editions(ctx, store.ReportRecord, subjects, true)
	if err != nil {
		return err
	}
	side := store.SideOf(l.Stream)
	var fresh []store.Entry
	for _, subject := range subjects {
		editions := decode(s, filedUnder(stored[subject], side, l.Project), fitReport)
		if len(editions) == 0 {
			continue
		}
		report := editions[0].Value
		report.Record = editions[0].from.Sum
		before, err := store.OrZero(s.tx.Session(ctx, report.Session.Key))
		if !before.Ended.Equal(report.Session.Ended.Truncate(time.Millisecond)) {
			*s.arrived = append(*s.arrived, subject)
		}
		device := cmp.Or(report.Whole.Device, theHub)
		if side == store.AmongDevices {
			device = s.writerOf(editions[0].from.Stream)
		} else if before.Row == 0 {
			fresh = append(fresh, editions[0].from.Entry)
		}
		fromAfar(&report, device, time.Now())
		if err = errors.Join(err, ingest.TakeReport(ctx, s.tx, report), s.outdate(ctx, editions[1:])); err != nil {
			return err
		}
	}
	// A hub gives out only a session's last report, which may come after its review.
	return s.applyReviews(ctx, l, fresh)
}

// fromAfar marks a report as another device's. Work from the future, by a wrong clock,
// is moved to now, or it would lead every handoff until then.
func fromAfar(report *session.Report, device string, now time.Time) {
	ahead := max(0, report.Session.Ended.Sub(now))
	times := []*time.Time{&report.Session.Began, &report.Session.Ended}
	for _, w := range worksOf(report) {
		w.MoveTo(device)
		ahead, times = max(ahead, w.Ended.Sub(now)), append(times, &w.Began, &w.Ended, &w.Changed)
	}
	for _, t := range times {
		if !t.IsZero() {
			*t = t.Add(-ahead)
		}
	}
	notAfter(now, times...) // a duration spans less than three centuries
}

func notAfter(now time.Time, times ...*time.Time) {
	for _, t := range times {
		if t.After(now) {
			*t = now.UTC()
		}
	}
}

// withdrawReports takes the sessions of void records out of handoffs and the index.
func (s *settling) withdrawReports(ctx context.Context, entries []store.Entry) error {
	all, err := s.tx.AllReported(ctx)
	for _, reported := range all {
		if err == nil && slices.ContainsFunc(entries, func(e store.Entry) bool { return e.Sum == reported.Sum }) {
			err = s.tx.WithdrawReport(ctx, reported)
		}
	}
	return err
}
