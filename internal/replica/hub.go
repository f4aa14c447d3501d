package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

// Hub answers the sync of a team's members. All that it knows is in the store, so any hub on that may answer any request.
type Hub struct {
	Env  config.Env
	Read func(body func(store.Reader) error) error
	// Write runs change in a transaction, which also brings snapshots and handoffs up to date.
	Write func(change func(*store.Tx) error) error
}

// ErrMalformed is returned, with the reason, for a request that no baton would make.
var ErrMalformed = errors.New("that is no request to sync")

func isHub(ctx context.Context, reader store.Reader) (is bool, err error) {
	return is, reader.Fact(ctx, store.HubFact, &is)
}

// Answer stores what the context's caller has sent and may write, and returns what they lack and may read.
// A request that is repeated, whole or in part, stores nothing twice.
func (h Hub) Answer(ctx context.Context, q stream.Request) (stream.Answer, error) {
	caller := team.From(ctx)
	answer := stream.Answer{Version: stream.Version, Member: caller.Name, Projects: make([]stream.Reply, len(q.Projects))}
	if err := checkRequest(q); err != nil {
		return answer, err
	}
	var reads, sends bool
	for i, ask := range q.Projects {
		right := caller.RightIn(ask.Project)
		answer.Projects[i].Right = right
		reads, sends = reads || right != "", sends || len(ask.Records) > 0 && right.Includes(session.MayWrite)
	}
	if !reads {
		return answer, nil
	}
	var behind bool
	err := h.Read(func(r store.Reader) (err error) {
		behind, err = isBehind(ctx, r)
		return err
	})
	if err == nil && (sends || behind) {
		err = h.Write(func(tx *store.Tx) error { return h.take(ctx, tx, q, answer.Projects) })
	}
	if err != nil {
		return answer, err
	}
	return answer, h.Read(func(r store.Reader) error { return give(ctx, r, q, answer.Projects) })
}

func checkRequest(q stream.Request) error {
	switch {
	case q.Version > stream.Version:
		return fmt.Errorf("%w: it is from a newer baton; upgrade the hub", ErrMalformed)
	case q.Version < 1:
		return fmt.Errorf("%w: it has no version", ErrMalformed)
	case len(q.Projects) > stream.MostProjects:
		return fmt.Errorf("%w: it names more than %d projects", ErrMalformed, stream.MostProjects)
	case slices.ContainsFunc(q.Projects, func(ask stream.Ask) bool {
		return len(ask.Project) != len(session.Hash()) || !project.IsHash(ask.Project)
	}):
		return fmt.Errorf("%w: a project is named by its key", ErrMalformed)
	}
	return nil
}

// isBehind reports whether anything that was written on the hub itself has yet to become records.
func isBehind(ctx context.Context, r store.Reader) (bool, error) {
	begun, hubErr := isHub(ctx, r)
	unsent, err := r.HasUnsent(ctx, false)
	return !begun || unsent, errors.Join(hubErr, err)
}

func (h Hub) take(ctx context.Context, tx *store.Tx, q stream.Request, replies []stream.Reply) error {
	if begun, err := isHub(ctx, tx.Reader); err != nil {
		return err
	} else if !begun {
		if err := errors.Join(tx.SaveFact(ctx, store.HubFact, true), tx.TouchAll(ctx)); err != nil {
			return err
		}
	}
	// A change is published just once, so a hub that also has paired devices must write for them too.
	d, err := LoadDevice(h.Env.Home)
	if d.Name = theHub; err != nil && !errors.Is(err, ErrUnpaired) {
		return err
	}
	r := &Replica{Device: d, env: h.Env}
	return r.stepIn(ctx, tx, new([]string), func(s *settling) error {
		// What was changed here is published before a member's edit can take its place.
		err := s.publish(ctx)
		for i, ask := range q.Projects {
			if err == nil && len(ask.Records) > 0 && replies[i].Right.Includes(session.MayWrite) {
				err = s.takeFromMember(ctx, ask, &replies[i])
			}
		}
		if err != nil {
			return err
		}
		return s.publish(ctx)
	})
}

// placeOf returns the number of the last link that a device has read, or reports that the hub has lost one of its marks.
func placeOf(ctx context.Context, r store.Reader, ask stream.Ask) (number int64, lost bool, err error) {
	for _, mark := range []string{ask.Stored, ask.Read} {
		l, err := r.Link(ctx, mark)
		if err != nil || mark != "" && l.Stream != store.OnHub.Stream(ask.Project) {
			return 0, true, err
		}
		number = l.Number
	}
	return number, false, nil
}

// give fills the replies with the records that come after each one's mark, as far as one answer has room.
func give(ctx context.Context, r store.Reader, q stream.Request, replies []stream.Reply) error {
	backlog, err := r.Unsent(ctx, store.ReportRecord, linkRecords)
	room := parcelBytes
	for i, ask := range q.Projects {
		reply := &replies[i]
		if err != nil || reply.Right == "" {
			continue
		}
		var after int64
		if after, reply.Lost, err = placeOf(ctx, r, ask); err != nil || reply.Lost || ask.Deaf {
			continue
		}
		var p page
		p, err = pageOf(ctx, r, store.OnHub.Stream(ask.Project), after, &room, func(l store.Link, e store.Entry) bool {
			if l.Head == "" {
				l.Head = theHub
			}
			reply.Records = append(reply.Records, stream.Item{Kind: string(l.Kind), Payload: []byte(e.Payload), Sum: e.Sum, Member: l.Head})
			return true
		})
		if reply.Read, reply.More = p.last.Hash, p.more || len(backlog) == linkRecords; reply.Read == "" {
			reply.Read = ask.Read
		}
	}
	return err
}

// page says how far a stream has been gone through.
type page struct {
	last store.Link
	more bool
}

// pageOf offers put the records of a team's stream after a number, in whole links, until they have used up the room.
func pageOf(ctx context.Context, r store.Reader, name string, after int64, room *int, put func(store.Link, store.Entry) (taken bool)) (p page, err error) {
	const mostLinks = 200
	// The end is read first, so that a link which is added meanwhile is never passed over.
	end, endErr := r.LastLink(ctx, name)
	links, err := r.LiveLinks(ctx, name, after, mostLinks)
	if err = errors.Join(endErr, err); err != nil {
		return p, err
	}
	for _, l := range links {
		if *room <= 0 {
			return page{p.last, true}, nil
		}
		entries, err := r.Entries(ctx, l)
		if err != nil {
			return p, err
		}
		for _, e := range entries {
			if e.Payload != "" && put(l, e) {
				*room -= len(e.Payload)
			}
		}
		p.last = l
	}
	if p.more = len(links) == mostLinks; !p.more && end.Number > p.last.Number {
		p.last = end
	}
	return p, nil
}
