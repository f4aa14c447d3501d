package baton

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/generic"
	"github.com/baton/baton/internal/compress"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// Session is one conversation of your agent's.
type Session struct {
	client *Client
	key    session.Key
}

// Session returns the one with an id of your choosing, which may have been begun
// by an earlier process. With "" it returns a new one.
func (c *Client) Session(id string) *Session {
	return &Session{client: c, key: session.Key{Agent: generic.Name, Source: ingest.Clean(c.agent), ID: ingest.Clean(cmp.Or(id, rand.Text()[:12]))}}
}

// Key identifies the session in the history.
func (s *Session) Key() session.Key { return s.key }

// Role is who a message is from.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one thing that was said, or a tool's output.
type Message struct {
	Role Role
	Text string
	// ID is optional. With one, a message that is appended twice is stored once.
	ID     string
	Author string
	// Time is now if unset.
	Time time.Time
	// Tool describes the call behind a message of [RoleTool]. It is how a handoff knows of files, commits and tests.
	Tool *Tool
}

// Tool is a call that has ended.
type Tool struct {
	Name string
	// Command is set if it ran one in a shell.
	Command string
	// Edited lists the files that it changed.
	Edited []string
	Failed bool
}

// Start returns what a new session should be told: the handoff, memories and recent
// sessions, fenced as a record. Put it before the first prompt. It may be empty.
func (s *Session) Start(ctx context.Context) (text string, err error) {
	err = s.client.atDesk(ctx, func(desk *handoff.Desk) error {
		desk.Self = s.key
		told, err := desk.AtStart(ctx)
		text = told.Context
		return err
	})
	return text, err
}

// Append stores messages, redacted: all of them or none. When it returns they are
// searchable, and in the handoff even if the session is never closed. It calls no model.
func (s *Session) Append(ctx context.Context, messages ...Message) error {
	var events []session.Event
	moment := session.Prompted
	for i, m := range messages {
		e, known := generic.WithRole(session.Event{ID: cmp.Or(m.ID, rand.Text()), Time: cmp.Or(m.Time, time.Now()).UTC(), Author: m.Author, Text: m.Text}, string(m.Role))
		if !known {
			return fmt.Errorf("message %d: the role %q is not user, assistant or tool", i+1, m.Role)
		} else if m.Tool != nil && e.Kind != session.Result {
			return fmt.Errorf("message %d: only a message of the role tool describes a call", i+1)
		}
		e.Identity = session.Hash(s.key.ID, e.ID, ingest.Clean(e.Text))
		if events, moment = append(events, generic.Events(e, (*generic.Tool)(m.Tool))...), session.Prompted; e.Kind == session.Reply {
			moment = session.TurnEnded
		}
	}
	if len(events) == 0 {
		return nil
	}
	return s.record(ctx, events, moment)
}

// record stores events, followed by what a hook would have seen at that moment.
func (s *Session) record(ctx context.Context, events []session.Event, moment session.Moment) error {
	policy, err := s.client.policy()
	if err != nil {
		return err
	}
	p := project.Locate(s.client.dir)
	events = append(events, ingest.Observation(moment, p))
	for i := range events {
		events[i].Dir, events[i].Branch = s.client.dir, p.Branch()
	}
	job := worker.Import{Policy: policy, Dir: s.client.dir, Part: &agent.Part{Session: session.Session{Key: s.key}, Events: events}}
	report, err := job.Do(ctx, s.client.env)
	if err == nil && report.Withheld > 0 {
		err = ErrOff
	}
	return err
}

// Notes are a session's live notes.
type Notes struct {
	// Text is the Markdown in the file at Path, which a person may edit. Both are empty until there is something to note.
	Text, Path string
	Items      []session.Item
}

// Notes brings the notes up to date, with the user's model if one is chosen, and returns them.
func (s *Session) Notes(ctx context.Context) (Notes, error) { return s.notes(ctx, notes.Now) }

// KeepNotes is like [Session.Notes], but updates them only once the user's thresholds
// are passed. Call it after each turn, in a goroutine if it should not wait for a model.
func (s *Session) KeepNotes(ctx context.Context) (Notes, error) { return s.notes(ctx, notes.IfDue) }

func (s *Session) notes(ctx context.Context, when notes.When) (Notes, error) {
	if stored, err := s.isStored(ctx); err != nil || !stored {
		return Notes{}, err
	}
	if err := (notes.Keeper{Env: s.client.env}).Update(ctx, s.key, when); err != nil {
		return Notes{}, err
	}
	n, err := notes.Read(s.client.env.Home, s.key)
	return Notes{Text: n.Text, Path: n.Path, Items: n.Items}, err
}

func (s *Session) isStored(ctx context.Context) (stored bool, err error) {
	err = s.client.read(ctx, func(r store.Reader) error {
		record, err := store.OrZero(r.Session(ctx, s.key))
		stored = record.Row != 0
		return err
	})
	return stored, err
}

// Propose offers a lasting fact, decision or preference for the project. No session
// is told of it until a person accepts it in baton review.
func (s *Session) Propose(ctx context.Context, text string) (m session.Memory, err error) {
	if _, err := s.client.policy(); err != nil {
		return m, err
	}
	err = worker.Amend(ctx, s.client.env, s.key, func(tx *store.Tx) error {
		offered := session.Memory{Text: text, Project: project.Locate(s.client.dir).Key, Audience: session.OwnerOnly, Author: s.client.agent}
		outcome, err := memory.ProposeFrom(ctx, tx, s.key, offered, time.Now())
		m = outcome.Memory
		return err
	})
	return m, err
}

// ErrModel marks an error of [Session.Close] after which the session is closed all the same.
// Its snapshot is then the one made by rules, and the model is tried again later.
var ErrModel = errors.New("the model could not compress the session")

// Close ends the session and writes its episode. If the user has chosen a model, it
// waits for that to compress the session. A later Append opens the session again.
func (s *Session) Close(ctx context.Context) error {
	if stored, err := s.isStored(ctx); err != nil || !stored {
		return err
	}
	if err := s.record(ctx, nil, session.Ended); err != nil {
		return err
	}
	closer, err := worker.NewCloser(s.client.env)
	if err == nil && closer.Model != nil {
		_, err = closer.Close(ctx, s.key, compress.IfWorthIt)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrModel, err)
	}
	return nil
}
