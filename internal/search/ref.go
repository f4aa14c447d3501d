package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/store"
)

// ErrUnknownRef is returned for a REF that names nothing.
var ErrUnknownRef = errors.New("no session or message is called")

// Target is what a REF names: a session, or a range of its events.
type Target struct {
	Session store.Record
	// From and To are 0 for the session as a whole.
	From, To int
	// Chunk is set instead of them for a chunk.
	Chunk int
}

// Resolve looks up a REF, which is one of
//
//	SESSION          a session's id, or enough of its start; SESSION@SOURCE where ids repeat
//	SESSION:N-M      its events N to M; also N alone, and N- for all from N
//	SESSION:cN       its chunk N
//	SESSION#MESSAGE  one of its messages, by the agent's id for it
//	MESSAGE          the same, in whichever session has it
//
// A REF that could be several things is an error that lists them.
func Resolve(ctx context.Context, r store.Reader, scope store.Scope, ref string) (Target, error) {
	// Each @ may be where the source begins, and costs a query.
	const longest, mostSigns = 16 << 10, 32
	if len(ref) > longest || strings.Count(ref, "@") > mostSigns {
		return Target{}, fmt.Errorf("%w %.40q…: a REF has at most %d bytes, and %d of them @", ErrUnknownRef, ref, longest, mostSigns)
	}
	targets, err := candidates(ctx, r, scope, strings.TrimSpace(ref))
	switch {
	case err != nil:
		return Target{}, err
	case len(targets) == 0:
		if colon := strings.LastIndex(ref, ":"); colon > 0 {
			if named, _ := sessionsNamed(ctx, r, scope, ref[:colon]); len(named) > 0 {
				return Target{}, fmt.Errorf("%q is not a range: give N, N-M, N- or cN, counting up from 1", ref[colon+1:])
			}
		}
		return Target{}, fmt.Errorf("%w %q; baton log --all lists the sessions", ErrUnknownRef, ref)
	case len(targets) == 1:
		return targets[0], nil
	}
	const mostListed = 10
	var list strings.Builder
	for _, t := range targets[:min(mostListed, len(targets))] {
		fmt.Fprintf(&list, "\n  %s  %s, %s", t.fullRef(targets), t.Session.Agent, t.Session.Ended.Local().Format(time.DateTime))
	}
	return Target{}, fmt.Errorf("%q could be any of %d:%s", ref, len(targets), list.String())
}

// fullRef tells a target from its rivals. A bare @ picks the session that has no source.
func (t Target) fullRef(rivals []Target) string {
	ref := t.Session.ID
	if slices.ContainsFunc(rivals, func(r Target) bool { return r.Session.ID == ref && r.Session.Source != "" }) {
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
	if name, part, ok := cutRange(ref); ok {
		targets, err = sessionsNamed(ctx, r, scope, name)
		for i := range targets {
			part.Session = targets[i].Session
			targets[i] = part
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

// cutRange splits a range of events, or a chunk, from the end of a REF.
func cutRange(ref string) (name string, part Target, ok bool) {
	const farthest = 1 << 24
	colon := strings.LastIndex(ref, ":")
	numbers, isChunk := strings.CutPrefix(ref[colon+1:], "c")
	first, last, isRange := strings.Cut(numbers, "-")
	from, err := strconv.Atoi(first)
	if colon <= 0 || err != nil || from < 1 || from > farthest {
		return "", part, false
	}
	part.From, part.To = from, from
	switch {
	case isChunk:
		return ref[:colon], Target{Chunk: from}, !isRange
	case isRange && last == "":
		part.To = farthest
	case isRange:
		part.To, err = strconv.Atoi(last)
	}
	return ref[:colon], part, err == nil && part.To >= from
}
