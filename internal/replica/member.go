package replica

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Post carries one request to the hub. A [stream.Refusal] that is final says that the token is of no use.
type Post func(context.Context, stream.Request) (stream.Answer, error)

// SyncTeam sends the hub what it lacks and takes what it has, in turns, until neither has more. With onlyNews it
// does not call unless there is something to send, or the last try failed. No lock or transaction is held during a call.
func (r *Replica) SyncTeam(ctx context.Context, post Post, onlyNews bool) error {
	// What arrives can give cause to send, as a strike of one's own line does. That goes too, but not for ever.
	const mostAfterthoughts = 2
	for turns, afterthoughts, due := 0, 0, !onlyNews; ; turns++ {
		if err := r.Settle(ctx); err != nil {
			return errors.Join(err, r.triedHub(ctx, err))
		}
		t, err := r.nextTurn(ctx)
		switch {
		case err != nil:
			return err
		case due, turns == 0 && (t.records > 0 || t.owed):
		case turns == 0:
			return nil
		case t.records == 0 || afterthoughts == mostAfterthoughts:
			return r.triedHub(ctx, nil)
		default:
			afterthoughts++
		}
		answer, err := post(ctx, t.Request)
		if err == nil && len(answer.Projects) != len(t.Projects) {
			err = errors.New("the hub's answer does not fit the request")
		}
		if err == nil {
			due, err = r.hearHub(ctx, t, answer)
		}
		if err != nil {
			return errors.Join(err, r.triedHub(ctx, err))
		}
	}
}

// turn is one request, and what it rests on.
type turn struct {
	stream.Request
	// before and pages go with the request's projects.
	before  []progress
	pages   []page
	records int
	// owed is set if the last sync did not get through.
	owed bool
}

// sends reports whether a link for the hub is to go under the present choice.
func (p progress) sends(l store.Link) bool { return !p.Dropped || l.Kind == store.RetractionRecord }

func (p progress) hasNews(ctx context.Context, reader store.Reader) (bool, error) {
	links, err := reader.LinksAfter(ctx, store.ToHub.Stream(p.Key), p.Sent)
	return slices.ContainsFunc(links, p.sends), err
}

func (r *Replica) nextTurn(ctx context.Context) (t turn, err error) {
	t.Version, t.Projects = stream.Version, []stream.Ask{}
	return t, r.Store.View(ctx, func(reader store.Reader) error {
		state, err := teamOf(ctx, reader)
		t.owed = state.Problem != ""
		room := linkBytes
		for _, key := range slices.Sorted(maps.Keys(state.Projects)) {
			p := *state.Projects[key]
			if news, newsErr := p.hasNews(ctx, reader); newsErr != nil || p.Dropped && !news {
				err = errors.Join(err, newsErr)
				continue
			}
			ask, sent := stream.Ask{Project: key, Marks: p.Marks, Deaf: p.Dropped}, page{}
			if err == nil && p.Right.Includes(session.MayWrite) {
				sent, err = pageOf(ctx, reader, store.ToHub.Stream(key), p.Sent, &room, func(l store.Link, e store.Entry) bool {
					if len(e.Payload) > stream.LargestForHub {
						r.Refuse("a %s of %s that is too large for the hub", l.Kind, p.Name)
					} else if p.sends(l) {
						ask.Records = append(ask.Records, stream.Item{Kind: string(l.Kind), Payload: []byte(e.Payload)})
						return true
					}
					return false
				})
			}
			t.Projects, t.before, t.pages, t.records = append(t.Projects, ask), append(t.before, p), append(t.pages, sent), t.records+len(ask.Records)
		}
		return err
	})
}

// hearHub stores an answer together with the marks that say so. It reports whether another turn is due.
func (r *Replica) hearHub(ctx context.Context, t turn, answer stream.Answer) (again bool, err error) {
	var sent, received, refusals int
	err = r.step(ctx, nil, func(s *settling) error {
		return changeTeam(ctx, s.tx, func(state *teamState) error {
			state.Member = cleanName(answer.Member)
			for i, reply := range answer.Projects {
				p := state.Projects[t.before[i].Key]
				if p == nil || !same(p, t.before[i]) {
					again = true // the user's choice has changed meanwhile, or another sync has got further
					continue
				}
				if !reply.Lost && reply.Right.Includes(session.MayWrite) {
					sent += len(t.Projects[i].Records)
				}
				taken, err := s.takeFromHub(ctx, p.Key, reply.Records)
				if err != nil {
					return err
				}
				again, received, refusals = s.advance(p, t.pages[i], reply) || again, received+taken, refusals+len(reply.Refused)
			}
			return nil
		})
	})
	if err != nil {
		return false, err
	}
	if r.count(sent, received); refusals > 0 {
		err = leaveNotice(r.env.Home, refusedNotice, "the hub has refused part of what this device sent")
	}
	return again, err
}

// advance moves a project on by the hub's reply, and reports whether there is more to do.
func (r *Replica) advance(p *progress, sent page, reply stream.Reply) (again bool) {
	const mostRefusals = 20
	if reply.Lost {
		r.Note("the hub has lost part of %s, as after a restore, so all of it is sent again", p.Name)
		again = p.Marks != stream.Marks{}
		p.Marks, p.Sent, p.Right = stream.Marks{}, 0, reply.Right
		return again
	}
	if reply.Right.Includes(session.MayWrite) && p.Right.Includes(session.MayWrite) {
		p.Sent, again = max(p.Sent, sent.last.Number), sent.more
	}
	if reply.Stored != "" {
		p.Stored = reply.Stored
	}
	if reply.Read != "" {
		p.Read = reply.Read
	}
	// What was refused, or taken for less, may count under a wider right. The hub knows the rest again.
	if reply.Right.Includes(session.MayWrite) && !p.Right.Includes(reply.Right) {
		p.Sent, p.Refused, again = 0, nil, true
	}
	p.Right = reply.Right
	for _, reason := range reply.Refused {
		if reason = cleanLine(reason); !slices.Contains(p.Refused, reason) {
			p.Refused = append(p.Refused[max(0, len(p.Refused)+1-mostRefusals):], reason)
		}
	}
	return again || reply.More
}

// triedHub notes how a sync has gone, and leaves word for the next session start of a failure that will not pass by itself.
func (r *Replica) triedHub(ctx context.Context, failure error) error {
	const lasting = time.Hour
	if errors.Is(failure, context.Canceled) {
		return nil
	}
	var contact Contact
	ctx = context.WithoutCancel(ctx) // it may be what has run out
	err := r.Store.Update(ctx, func(tx *store.Tx) error {
		return changeTeam(ctx, tx, func(state *teamState) error {
			switch now := time.Now().UTC(); {
			case failure == nil:
				state.Contact = Contact{Member: state.Member, LastSync: now}
			case state.Problem == "":
				state.FailingSince = now
				fallthrough
			default:
				state.Problem = cleanLine(failure.Error())
			}
			contact = state.Contact
			return nil
		})
	})
	switch refusal, _ := errors.AsType[*stream.Refusal](failure); {
	case err != nil:
		return err
	case failure == nil:
		return clearNotice(r.env.Home, failedNotice)
	case refusal != nil && refusal.Final || time.Since(contact.FailingSince) > lasting:
		return leaveNotice(r.env.Home, failedNotice, fmt.Sprint("sync with the team's hub is failing: ", contact.Problem))
	}
	return nil
}
