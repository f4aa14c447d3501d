package replica

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

// intake is one member's records of one project on their way into a hub. Nothing
// in them is believed: each is checked, cleaned and written anew under the token's name.
type intake struct {
	*settling
	caller  team.Caller
	project string
	reviews bool
	sieve   *store.Sieve
	secrets *redact.Forgotten
}

// refusedError is the reason why one record is not taken. It does not stop the rest.
type refusedError string

func (e refusedError) Error() string { return string(e) }

func refused(format string, args ...any) error { return refusedError(fmt.Sprintf(format, args...)) }

// errNeedless is returned for a record that there is no call to store, or to say anything of.
var errNeedless = errors.New("needless")

func (s *settling) takeFromMember(ctx context.Context, ask stream.Ask, reply *stream.Reply) error {
	if _, lost, err := placeOf(ctx, s.tx.Reader, ask); err != nil || lost {
		return err
	}
	s.Tally = newTally()
	in := &intake{settling: s, caller: team.From(ctx), project: ask.Project, reviews: reply.Right == session.MayReview}
	err := in.recallErasures(ctx)
	for _, item := range ask.Records {
		if err != nil {
			return err
		}
		err = in.take(ctx, item)
		if reason, ok := errors.AsType[refusedError](err); ok {
			s.Refuse("%v", reason)
			err = nil
		} else if errors.Is(err, errNeedless) {
			err = nil
		}
	}
	last, lastErr := s.tx.LastLink(ctx, store.OnHub.Stream(ask.Project))
	reply.Stored, reply.Refused = last.Hash, s.Tally.Refused
	return errors.Join(err, lastErr)
}

func (in *intake) recallErasures(ctx context.Context) (err error) {
	if in.sieve, err = in.tx.Sieve(ctx); err == nil {
		in.secrets, err = in.retractedSecrets(ctx, in.project, in.caller.Name)
	}
	return err
}

// editionOf returns an item as a record on one side. Its payload is made to fit one line, as sync wrote it.
func editionOf(item stream.Item, side store.Side, project string) store.Edition {
	var line bytes.Buffer
	_ = json.Compact(&line, item.Payload) // if it is missing, it is refused as malformed
	return store.Edition{Entry: entryFor(item.Sum, line.String()), Stream: side.Stream(project), Project: project, Kind: store.RecordKind(item.Kind)}
}

func (in *intake) take(ctx context.Context, item stream.Item) error {
	e := editionOf(item, store.ToHub, in.project)
	// The sum is worked out, so that nobody can pass a record off as one that a teammate has yet to send.
	e.Sum = stream.Sum([]byte(e.Payload))
	traces, err := in.tx.Traces(ctx, e.Subject)
	if err != nil {
		return err
	}
	// A report may count for more now than when it was first sent.
	if slices.ContainsFunc(traces, func(t store.Trace) bool {
		return t.Sum == e.Sum && t.Side == store.OnHub && t.Kind == e.Kind && (t.Kind != store.ReportRecord || !t.Live)
	}) {
		return nil
	}
	switch {
	case len(e.Payload) > stream.LargestForHub:
		return refused("a record of more than %d MB", stream.LargestForHub>>20)
	case e.Kind == store.RetractionRecord:
		return in.retract(ctx, e)
	case in.sieve.Catches(e.Kind, e.Entry):
		return refused("a %s that has been erased on the hub, or holds something that has", e.Kind)
	}
	if e.Payload, err = in.stamp(ctx, e, traces); err != nil {
		return err
	}
	l, err := in.add(ctx, e.Kind, e.Entry)
	if err != nil {
		return err
	}
	return contentOf(e.Kind).apply(in.settling, ctx, l, []store.Entry{e.Entry})
}

func (in *intake) add(ctx context.Context, kind store.RecordKind, e store.Entry) (store.Link, error) {
	return in.tx.AddTeamLink(ctx, store.OnHub, store.Link{Kind: kind, Project: in.project, Head: in.caller.Name}, []store.Entry{e}, true)
}

// retract erases what a retraction names, as far as the caller may: with the review right all
// that is in a project, and with the write right what they have sent there themselves.
func (in *intake) retract(ctx context.Context, e store.Edition) error {
	tombstones, err := tombstonesIn(e.Entry)
	if err != nil || e.Subject != retractionsOf(in.project) {
		return refused("a malformed erasure")
	}
	named, err := in.namedBy(ctx, in.project, tombstones)
	if err != nil || len(named) == 0 {
		return err
	}
	if err := forget.Within(ctx, in.tx, in.env.Home, in.project, tombstones, func(t forget.Thing) (bool, error) {
		if !slices.Contains(t.Projects, in.project) {
			return false, nil
		}
		traces, err := in.tx.Traces(ctx, t.Subject)
		needs := session.MayReview
		if len(traces) > 0 && traces[0].Member == in.caller.Name {
			needs = session.MayWrite
		}
		may := !slices.ContainsFunc(t.Projects, func(project string) bool { return !in.caller.May(needs, project) })
		if !may && named[t.Subject] {
			in.Refuse("to erase what a teammate has shared, which takes the review right; it is gone only from this device")
		}
		return may, err
	}); err != nil {
		return err
	}
	// Teammates are told what was in fact erased, and not what was asked for.
	e.Payload = ""
	_, err = in.add(ctx, e.Kind, e.Entry)
	publishing := *in.settling
	if !in.reviews {
		publishing.writer = in.caller.Name
	}
	return errors.Join(err, publishing.publishKind(ctx, store.RetractionRecord), in.recallErasures(ctx))
}
