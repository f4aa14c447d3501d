package web

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// How much of an event is sent unless it is asked for whole: bytes of what was said, bytes of a tool's text, and lines of a diff.
const mostSaid, mostOutput, mostDiff = 24 << 10, 4 << 10, 300

// shownEvent is an event, ready to be read.
type shownEvent struct {
	session.Event
	// Changes take the place of the arguments of an edit.
	Changes []change `json:"changes,omitempty"`
	Clipped bool     `json:"clipped,omitempty"`
}

func show(e session.Event, whole bool) shownEvent {
	shown := shownEvent{Event: e}
	clip := func(text *string, most int) {
		if len(*text) > most && !whole {
			*text, shown.Clipped = prose.Head(*text, most), true
		}
	}
	if e.Kind != session.Call && e.Kind != session.Result {
		clip(&shown.Text, mostSaid)
		return shown
	}
	if shown.Changes = changesOf(e); len(shown.Changes) > 0 {
		shown.Text, shown.Tool.Args = "", nil
	}
	for i, c := range shown.Changes {
		if len(c.Lines) > mostDiff && !whole {
			shown.Changes[i].Lines, shown.Clipped = c.Lines[:mostDiff], true
		}
		for j := range shown.Changes[i].Lines {
			clip(&c.Lines[j], mostOutput)
		}
	}
	if clip(&shown.Text, mostOutput); e.Tool != nil {
		for i := range e.Tool.Args {
			clip(&e.Tool.Args[i].Value, mostOutput)
		}
	}
	return shown
}

// events returns a run of a session's events. It opens only the blocks that hold them, so it takes as long anywhere in any session.
func (c *call) events() (any, error) {
	limit, limitErr := c.number("limit", 40, 1, mostListed)
	from, fromErr := c.number("from", 0, 1, math.MaxInt32)
	at, err := c.number("at", 0, 1, math.MaxInt32)
	if err = cmp.Or(limitErr, fromErr, err); err != nil {
		return nil, err
	}
	var page struct {
		Events []shownEvent `json:"events"`
		// From and To are the numbers that the page covers, and Last is that of the session's last event.
		From int `json:"from"`
		To   int `json:"to"`
		Last int `json:"last"`
		At   int `json:"at,omitempty"`
		// Damaged is set if some of the page could not be read.
		Damaged bool `json:"damaged,omitempty"`
	}
	err = c.inSession(func(r store.Reader, scope store.Scope, t search.Target) error {
		if page.Events, page.From = []shownEvent{}, 1; t.Session.IsReported() {
			return nil
		}
		page.Last, page.At = t.Session.LastSeq, cmp.Or(at, t.From)
		page.From = cmp.Or(from, max(1, min(page.At-limit/3, page.Last-limit+1)))
		page.To = min(page.From+limit-1, page.Last)
		err := r.EventsAndStubs(c.Context(), scope, t.Session, page.From, page.To, func(e session.Event) error {
			// One stub speaks for a run of them.
			if n := len(page.Events); e.Kind != session.Observed && (!e.IsStub() || n == 0 || page.Events[n-1].Kind != e.Kind) {
				page.Events = append(page.Events, show(e, e.Seq == page.At))
			}
			return nil
		})
		page.Damaged = errors.Is(err, store.ErrDamaged)
		return store.Despite(err)
	})
	return page, err
}

// eventsNamed returns those of a session's events that have some ids, in order.
func (c *call) eventsNamed(r store.Reader, s store.Record, ids []string) ([]shownEvent, error) {
	const mostCited = 40
	scope, events := c.Caller.Scope(session.MayRead), []shownEvent{}
	var numbers []int
	for _, id := range ids[:min(mostCited, len(ids))] {
		places, err := r.EventsNamed(c.Context(), scope, s, id)
		if err != nil {
			return nil, err
		}
		for _, at := range places {
			numbers = append(numbers, at.Seq)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Compact(numbers) {
		e, err := r.Event(c.Context(), scope, s, n)
		if err == nil {
			events = append(events, show(e, false))
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return events, nil
}
