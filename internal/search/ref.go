package search

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/store"
)

// Target is what a REF names: a session, or a range of its events.
type Target struct {
	Session store.Record
	// From and To are 0 for the session as a whole.
	From, To int
}

// Resolve looks up a REF, which is one of
//
//	SESSION          a session's id, or enough of its start; SESSION@SOURCE where ids repeat
//	SESSION:N-M      its events N to M; also N alone, and N- for all from N
//	SESSION#MESSAGE  one of its messages, by the agent's id for it
//	MESSAGE          the same, in whichever session has it
//
// A REF that could be several things is an error that lists them.
func Resolve(ctx context.Context, r store.Reader, scope store.Scope, ref string) (Target, error) {
	targets, err := candidates(ctx, r, scope, strings.TrimSpace(ref))
	switch {
	case err != nil:
		return Target{}, err
	case len(targets) == 0:
		return Target{}, fmt.Errorf("no session or message is called %q; baton log --all lists the sessions", ref)
	case len(targets) == 1:
		return targets[0], nil
	}
	const mostListed = 10
	var list strings.Builder
	for _, t := range targets[:min(mostListed, len(targets))] {
		fmt.Fprintf(&list, "\n  %s  %s, %s", t.fullRef(), t.Session.Agent, t.Session.Ended.Local().Format(time.DateTime))
	}
	return Target{}, fmt.Errorf("%q could be any of %d:%s", ref, len(targets), list.String())
}

func (t Target) fullRef() string {
	ref := t.Session.ID
	if t.Session.Source != "" {
		ref += "@" + t.Session.Source
	}
	if t.From > 0 {
		ref += ":" + strconv.Itoa(t.From)
	}
	return ref
}

func candidates(ctx context.Context, r store.Reader, scope store.Scope, ref string) ([]Target, error) {
	// Ids may hold any character, so the whole is tried before its parts.
	targets, err := sessionsNamed(ctx, r, scope, ref)
	if err != nil || len(targets) > 0 {
		return targets, err
	}
	if name, from, to, ok := cutRange(ref); ok {
		targets, err = sessionsNamed(ctx, r, scope, name)
		for i := range targets {
			targets[i].From, targets[i].To = from, to
		}
		if err != nil || len(targets) > 0 {
			return targets, err
		}
	}
	within, message := []Target{{}}, ref
	if name, id, ok := strings.Cut(ref, "#"); ok {
		if within, err = sessionsNamed(ctx, r, scope, name); err != nil {
			return nil, err
		}
		message = id
	}
	for _, t := range within {
		events, err := r.EventsNamed(ctx, scope, t.Session, message)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			targets = append(targets, Target{Session: e.Session, From: e.Seq, To: e.Seq})
		}
	}
	return targets, nil
}

func sessionsNamed(ctx context.Context, r store.Reader, scope store.Scope, name string) ([]Target, error) {
	if name == "" {
		return nil, nil
	}
	records, err := r.SessionsNamed(ctx, scope, name)
	for at := strings.LastIndex(name, "@"); err == nil && len(records) == 0 && at > 0; at = strings.LastIndex(name[:at], "@") {
		records, err = r.SessionsNamed(ctx, scope, name[:at])
		if records = slices.DeleteFunc(records, func(s store.Record) bool { return s.Source != name[at+1:] }); len(records) > 0 {
			name = name[:at]
			break
		}
	}
	// "s1" names s1, even if there is an s10.
	if exact := slices.DeleteFunc(slices.Clone(records), func(s store.Record) bool { return s.ID != name }); len(exact) > 0 {
		records = exact
	}
	var targets []Target
	for _, s := range records {
		targets = append(targets, Target{Session: s})
	}
	return targets, err
}

func cutRange(ref string) (name string, from, to int, ok bool) {
	colon := strings.LastIndex(ref, ":")
	first, last, isRange := strings.Cut(ref[colon+1:], "-")
	from, err := strconv.Atoi(first)
	if colon <= 0 || err != nil || from < 1 {
		return "", 0, 0, false
	}
	switch {
	case !isRange:
		to = from
	case last == "":
		to = math.MaxInt32
	default:
		to, err = strconv.Atoi(last)
	}
	return ref[:colon], from, to, err == nil && to >= from
}
