package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

const (
	longestNote = 2000
	mostNotes   = 40
	// lockPatience is how long a checkpoint waits for an import to end.
	lockPatience = 20 * time.Second
)

type checkpointInput struct {
	Action string `json:"action" jsonschema:"start|decision|dead_end|question|close|wrong"`
	Text   string `json:"text,omitempty" jsonschema:"the goal; what and why; what happened; or the wrong line"`
	// The rest is the snapshot that a close writes.
	InProgress lines `json:"in_progress,omitempty"`
	Decisions  lines `json:"decisions,omitempty"`
	Next       lines `json:"next,omitempty"`
	Questions  lines `json:"questions,omitempty" jsonschema:"these four: for close, an item a line"`
}

// lines is a list as one string, whose schema is a third the size of an array's.
type lines string

func (l lines) items() (items []string) {
	for line := range strings.Lines(string(l)) {
		if item := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "- ")); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// notes returns the events that a checkpoint records.
func (in checkpointInput) notes() ([]session.Event, error) {
	var events []session.Event
	add := func(note session.Note, texts ...string) {
		for _, text := range texts {
			events = append(events, session.Event{Kind: session.Noted, Origin: session.FromAssistant, Text: text, Note: &note})
		}
	}
	text := strings.TrimSpace(in.Text)
	switch in.Action {
	case "start":
		if text == "" {
			return nil, nil
		}
		add(session.Note{Section: session.Happened, Role: session.Goal}, text)
	case "decision":
		add(session.Note{Section: session.Decided}, text)
	case "dead_end":
		add(session.Note{Section: session.Decided}, "Dead end: "+text)
	case "question":
		add(session.Note{Section: session.Questions}, text)
	case "close":
		add(session.Note{Section: session.Happened, Closing: true}, text)
		add(session.Note{Section: session.InProgress, Closing: true}, in.InProgress.items()...)
		add(session.Note{Section: session.Decided, Closing: true}, in.Decisions.items()...)
		add(session.Note{Section: session.Next, Closing: true}, in.Next.items()...)
		add(session.Note{Section: session.Questions, Closing: true}, in.Questions.items()...)
	default:
		return nil, fmt.Errorf("%q is not an action: start, decision, dead_end, question, close or wrong", in.Action)
	}
	switch {
	case text == "":
		return nil, fmt.Errorf("%s needs text", in.Action)
	case in.Action != "close" && in.InProgress+in.Decisions+in.Next+in.Questions != "":
		return nil, errors.New("in_progress, decisions, next and questions go with close only")
	case len(events) > mostNotes || slices.ContainsFunc(events, func(e session.Event) bool { return len(e.Text) > longestNote }):
		return nil, fmt.Errorf("a checkpoint takes at most %d items of %d bytes each", mostNotes, longestNote)
	}
	return events, nil
}

func (s *Server) checkpoint(ctx context.Context, req *sdk.CallToolRequest, in checkpointInput) (string, error) {
	if s.Audience == session.Unknown {
		return "", errors.New("nothing was recorded, as baton cannot tell which chat this is; what is said in it is kept anyway")
	}
	if in.Action == "wrong" {
		return s.hide(ctx, req, in.Text)
	}
	notes, err := in.notes()
	if err != nil {
		return "", err
	}
	if err := s.record(ctx, req, in.Action, notes); err != nil {
		return "", err
	}
	if in.Action == "start" {
		return s.handoff(ctx, req, handoffInput{})
	}
	return "Recorded.", nil
}

// record stores notes in the client's session: the one that its hooks report, or else one of the server's own.
func (s *Server) record(ctx context.Context, req *sdk.CallToolRequest, action string, notes []session.Event) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	job := worker.Import{Dir: s.Dir}
	var caller store.Record
	if _, err := s.read(ctx, func(r store.Reader, policy config.Policy) (_ string, err error) {
		job.Policy = policy
		caller, err = s.caller(ctx, r, req)
		return "", err
	}); err != nil {
		return err
	}
	p := project.Locate(s.Dir)
	if host, hooked := all.Host(caller.Agent); hooked {
		// The notes belong after what has been said so far.
		job.Files = []ingest.File{{Reader: host, Path: caller.Transcript}}
	} else if action == "close" && s.closed {
		return errors.New("the session is closed already; start another before you close again")
	} else {
		caller.Key, notes = s.ownTurn(req, action), append(notes, deltaOf(action, p))
	}
	for i := range notes {
		notes[i].ID, notes[i].Time, notes[i].Audience = "note-"+rand.Text(), time.Now().UTC(), s.Audience
		if caller.Row == 0 {
			notes[i].Dir, notes[i].Branch = s.Dir, p.Branch()
		}
	}
	job.Part = &agent.Part{Session: session.Session{Key: caller.Key}, Events: notes}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	report, err := job.Do(ctx, s.Env)
	if err == nil && report.Withheld > 0 && action != "start" {
		err = errors.New("nothing was recorded, as the user has turned capture off")
	}
	if err == nil {
		if s.closed = action == "close"; s.closed {
			s.own = session.Key{}
		}
	}
	return err
}

// ownTurn returns the server's own session, which a start or a first note begins.
func (s *Server) ownTurn(req *sdk.CallToolRequest, action string) session.Key {
	if s.own.ID == "" || action == "start" {
		client := strings.Join(strings.Fields(s.clientName(req)), "-")
		s.own = session.Key{Agent: "generic", Source: client[:min(len(client), 40)], ID: strings.ToLower(rand.Text()[:10])}
	}
	return s.own
}

func (s *Server) ownSession() session.Key {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.own
}

// deltaOf stands in for the hook that the client does not have.
func deltaOf(action string, p project.Project) session.Event {
	if action == "close" {
		return ingest.Observation(session.Ended, p)
	}
	return ingest.Observation(session.TurnEnded, p)
}

// caller returns the client's session if its hooks report one, and else an empty record.
func (s *Server) caller(ctx context.Context, r store.Reader, req *sdk.CallToolRequest) (store.Record, error) {
	if s.Agent == "" || s.Audience != session.OwnerOnly {
		return store.Record{}, nil
	}
	p := project.Locate(s.Dir)
	scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
	if err != nil {
		return store.Record{}, err
	}
	open, err := r.OpenSessions(ctx, scope)
	open = slices.DeleteFunc(open, func(o store.Record) bool { return o.Agent != s.Agent })
	thread, _ := req.Params.GetMeta()["threadId"].(string)
	named := cmp.Or(thread, all.Caller(s.Agent, s.Env.Getenv).Session)
	if i := slices.IndexFunc(open, func(o store.Record) bool { return o.ID == named }); i >= 0 {
		return open[i], err
	}
	// Some agents name no session to their servers.
	if named == "" && len(open) == 1 {
		return open[0], err
	}
	// After a /clear, a server may still have the id of the session before.
	before, lookErr := store.OrZero(r.Session(ctx, session.Key{Agent: s.Agent, ID: named}))
	if before.Row == 0 || len(open) == 0 {
		return store.Record{}, errors.Join(err, lookErr)
	}
	return slices.MaxFunc(open, func(a, b store.Record) int { return a.Ended.Compare(b.Ended) }), err
}
