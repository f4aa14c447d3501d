// Package ingest is the one way into the store: it reads transcripts, cleans and
// places their events, archives them, and keeps each session's snapshots current.
//
// An [Ingester] writes, and its caller must hold the worker's lock. A [View] only
// reads: it folds what is still unread into the stored state, in memory.
package ingest

import (
	"context"
	"errors"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Ingester reads transcripts into a store.
type Ingester struct {
	// Progress, if set, is told how many bytes of how many have been read.
	Progress func(done, total int64)
	// Outlined, if set, is given each session's outline, in the transaction that saves it.
	Outlined func(*store.Tx, store.Record, digest.Outline) error

	store *store.Store
	*folder
	report  Report
	touched map[session.Key]bool
	// presumedOver holds open sessions that are to be closed all the same.
	presumedOver map[session.Key]bool
	// latest is the session that was last stored. Its digest is likely to be wanted next, and may be large.
	latest *folded
}

// Report counts what an ingester has done.
type Report struct {
	// Files is the number of transcripts that had changed.
	Files int `json:"files"`
	// Sessions is the number that gained events, and Subagents the same of subagents.
	Sessions  int `json:"sessions"`
	Subagents int `json:"subagents"`
	Events    int `json:"events"`
	// Memories is the number that came from an export.
	Memories int `json:"memories"`
	// Skipped is the number of lines that were damaged or of an unknown kind.
	Skipped int `json:"skipped"`
	// Withheld is the number of events that the user's settings kept out.
	Withheld int      `json:"withheld"`
	Warnings []string `json:"-"`
	// Failures are the files that could not be read. They do not stop the others.
	Failures []error `json:"-"`
}

// New returns an ingester. Events that name no folder are filed under dir.
func New(s *store.Store, env config.Env, policy config.Policy, dir string) (*Ingester, error) {
	f, err := newFolder(env, policy, dir)
	return &Ingester{store: s, folder: f, touched: map[session.Key]bool{}, presumedOver: map[session.Key]bool{}}, err
}

// Report returns the counts so far.
func (in *Ingester) Report() Report { return in.report }

// Record archives events that come from no transcript. Follow it with [Ingester.Outline].
func (in *Ingester) Record(ctx context.Context, part *agent.Part) error {
	cleanPart(part)
	return in.store.Update(ctx, func(tx *store.Tx) error {
		_, err := in.append(ctx, tx, part, &unreadFile{})
		in.report.Withheld = in.withheld
		return err
	})
}

func (in *Ingester) append(ctx context.Context, tx *store.Tx, part *agent.Part, from *unreadFile) (*folded, error) {
	f, err := in.load(ctx, tx.Reader, part.Session.Key)
	if err != nil {
		return nil, err
	}
	// These are compared with the archive.
	if f.Row != 0 && (part.Whole || len(part.Retract) > 0) {
		if err := tx.CatchUp(ctx); err != nil {
			return nil, err
		}
	}
	due, err := in.sift(ctx, tx.Reader, f, part)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(tx.Bury(ctx, due...), reconcile(ctx, tx.Reader, f.Record, part)); err != nil {
		return nil, err
	}
	before := f.Record
	retracted, err := tx.Retract(ctx, f.Record, part.Retract)
	if err == nil && retracted {
		f.Stage, f.saved = store.Archived, false
		f.digest, err = refold(ctx, tx.Reader, f.Record)
	}
	if err != nil {
		return nil, err
	}
	events, err := in.fold(ctx, tx.Reader, f, part, from)
	// Nothing at all is kept of a session whose events were all withheld.
	if err != nil || len(events) == 0 && (f.Row == 0 || f.Record == before && !retracted) {
		return f, err
	}
	f.Stage = store.Archived
	if err := tx.SaveSession(ctx, &f.Record); err != nil {
		return nil, err
	}
	in.count(f, events)
	in.latest = f
	return f, errors.Join(tx.AppendAside(ctx, f.Record, events), f.saveDigest(ctx, tx),
		tx.SaveAliases(ctx, f.Record, part.Aliases), in.saveCheckouts(ctx, tx))
}

// load is like loadToChange, but takes over the latest digest if that is the session's.
func (in *Ingester) load(ctx context.Context, r store.Reader, key session.Key) (*folded, error) {
	if latest := in.latest; latest != nil && latest.Key == key {
		in.latest = nil
		if record, err := r.Session(ctx, key); err == nil && latest.isOf(record) {
			return &folded{Record: record, digest: latest.digest, saved: true}, nil
		}
	}
	return loadToChange(ctx, r, key)
}

func (in *Ingester) saveCheckouts(ctx context.Context, tx *store.Tx) error {
	for _, p := range in.places.takeNew() {
		if err := tx.SaveCheckout(ctx, p.Checkout(), p.Key, in.graveyard.Secrets.Text(redact.Text(p.Name))); err != nil {
			return err
		}
	}
	return nil
}

func (in *Ingester) count(f *folded, events []session.Event) {
	for _, e := range events {
		if e.Kind == session.Observed || e.IsStub() {
			continue
		}
		in.report.Events++
		if in.touched[f.Key] {
			continue
		}
		// The id may be part of a long line, which it would keep in memory.
		if in.touched[session.Key{Agent: f.Agent, Source: f.Source, ID: strings.Clone(f.ID)}] = true; f.Parent == "" {
			in.report.Sessions++
		} else {
			in.report.Subagents++
		}
	}
}
