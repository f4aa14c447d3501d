package team

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/generic"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// SessionIn returns the key of the caller's session with an id. Its source is their name and
// the project, so that no id of theirs can name a session of another member's or project's.
func (c Caller) SessionIn(p project.Project, id string) session.Key {
	return session.Key{Agent: generic.Name, Source: c.Name + "." + p.Key[:8], ID: id}
}

// longestName bounds what goes into the database's indexes, which on PostgreSQL refuse a long value.
const longestName = 255

// ErrLongName is returned for a session, a message or a branch whose name is longer than that.
var ErrLongName = errors.New("the id of a session or a message, and the name of a branch, may each have 255 bytes")

// Post archives events in the caller's session with an id, as written by them, and returns how many were new.
// Unless it is to stay open, the session is then over, until it gains more.
func Post(ctx context.Context, tx *store.Tx, p project.Project, id string, events []session.Event, open bool, now time.Time) (int, error) {
	c := From(ctx)
	if err := c.Check(session.MayWrite, p.Key); err != nil {
		return 0, err
	}
	if len(id) > longestName || slices.ContainsFunc(events, func(e session.Event) bool { return max(len(e.ID), len(e.Branch)) > longestName }) {
		return 0, ErrLongName
	}
	key := c.SessionIn(p, ingest.Clean(id))
	if s, err := store.OrZero(tx.Session(ctx, key)); err != nil {
		return 0, err
	} else if s.Row != 0 && s.Project != p.Key {
		return 0, fmt.Errorf("%w: that session is another project's", ErrForbidden)
	}
	events = slices.Clone(events)
	for i := range events {
		e := &events[i]
		// Work that claimed a later time would lead every handoff until then.
		if e.Author = c.Name; e.Time.After(now) {
			e.Time = now.UTC()
		}
	}
	return ingest.Post(ctx, tx, p, &agent.Part{Session: session.Session{Key: key}, Events: events}, open, now)
}

// Checkpoint is what an agent puts on record through the tool of that name.
type Checkpoint struct {
	Project project.Project
	// Branch may be left out after the first of a session.
	Branch string
	// Client tells apart those who use one token at the same time. Each has one session after another.
	Client string
	// Named is set if the agent chose Client itself, and so never means another's session.
	Named bool
	// Starts is set to begin a session, and Closes to end it.
	Starts, Closes bool
	Notes          []session.Event
}

// checkpointed starts the id of each session that is made of checkpoints.
const checkpointed = "mcp-"

func (cp Checkpoint) prefix() string { return checkpointed + session.Hash(cp.Client)[:6] }

// Session returns the open session that the checkpoint goes on with, or an empty record.
// A client that has connected anew, and has had none since, goes on with its member's last.
func (cp Checkpoint) Session(ctx context.Context, r store.Reader) (store.Record, error) {
	c := From(ctx)
	s, err := store.OrZero(r.LastSessionFrom(ctx, c.SessionIn(cp.Project, cp.prefix())))
	if err == nil && s.Row == 0 && !cp.Named {
		s, err = store.OrZero(r.LastSessionFrom(ctx, c.SessionIn(cp.Project, checkpointed)))
	}
	if !s.Open {
		return store.Record{}, err
	}
	return s, err
}

// Record stores the checkpoint, unless the attempt is a retry, and returns its session.
func (cp Checkpoint) Record(ctx context.Context, tx *store.Tx, a Attempt) (_ session.Key, err error) {
	var current store.Record
	if !cp.Starts {
		if current, err = cp.Session(ctx, tx.Reader); err != nil {
			return session.Key{}, err
		}
	}
	earlier, err := a.Earlier(ctx, tx)
	// Two sessions may well be closed with the same words.
	anotherClose := cp.Closes && a.Key == "" && strings.HasPrefix(current.ID, cp.prefix()) && current.ID != earlier
	if err != nil || earlier != "" && !anotherClose {
		return From(ctx).SessionIn(cp.Project, earlier), err
	}
	id := current.ID
	if id == "" {
		id = cp.prefix() + strings.ToLower(rand.Text()[:8])
	}
	events := slices.Clone(cp.Notes)
	for i := range events {
		events[i].ID = "note-" + rand.Text()
	}
	if !cp.Closes {
		events = append(events, ingest.Observation(session.TurnEnded, cp.Project))
	}
	for i := range events {
		events[i].Time, events[i].Branch = a.Now.UTC(), cp.Branch
	}
	if _, err := Post(ctx, tx, cp.Project, id, events, !cp.Closes, a.Now); err != nil {
		return session.Key{}, err
	}
	return From(ctx).SessionIn(cp.Project, id), a.Done(ctx, tx, id)
}
