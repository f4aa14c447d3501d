package consult

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Question is what an adviser is asked.
type Question struct {
	Text string
	// Context is anything else that the adviser should see with it.
	Context string
	// Role is who answers. Unless set, that is whoever answered last, or the usual role.
	Role string
	// Session continues a consultation.
	Session string
	// Stream, if set, is handed the answer as it comes.
	Stream func(text string)
}

// Answer is an adviser's reply.
type Answer struct {
	Response  string `json:"response"`
	SessionID string `json:"session_id"`
	TurnCount int    `json:"turn_count"`
	// EstimatedTokens is the size of the prompt, as [Panel.Prompt] gives it.
	EstimatedTokens int      `json:"estimated_tokens"`
	Model           string   `json:"model"`
	Role            string   `json:"role"`
	Warnings        []string `json:"warnings"`
}

// Ask puts a question. Calls on one consultation take turns, and one that fails adds nothing.
func (p Panel) Ask(ctx context.Context, q Question) (Answer, error) {
	if q.Session = strings.TrimSpace(q.Session); strings.TrimSpace(q.Text) == "" {
		return Answer{}, invalid("the question is empty")
	}
	return sit(ctx, p, func(s *sitting) (answer Answer, err error) {
		if q.Session == "" {
			return s.ask(ctx, q)
		}
		err = s.holding(ctx, q.Session, func() (err error) {
			answer, err = s.ask(ctx, q)
			return err
		})
		return answer, err
	})
}

// Prompt returns what [Panel.Ask] would send. It asks no model, and adds no turn.
func (p Panel) Prompt(ctx context.Context, q Question) (Prompt, error) {
	return sit(ctx, p, func(s *sitting) (Prompt, error) {
		h, err := s.prepare(ctx, q, s.peek)
		return h.prompt, err
	})
}

// hearing is one question on its way to an answer.
type hearing struct {
	*sitting
	consultation session.Consultation
	turn         session.Exchange
	role         Role
	client       *model.Client
	prompt       Prompt
}

func (s *sitting) prepare(ctx context.Context, q Question, find func(context.Context, string) (session.Consultation, error)) (h hearing, err error) {
	h = hearing{sitting: s, consultation: session.Consultation{Place: s.place(), Began: s.Now().UTC()}}
	if err := s.mayKeep(); err != nil {
		return h, err
	}
	if q.Session != "" {
		if h.consultation, err = find(ctx, q.Session); err != nil {
			return h, err
		}
		// What the owner is told must not reach the history of somebody else's conversation.
		if h.consultation.Audience != s.Audience {
			return h, fmt.Errorf("%w: %s belongs to another audience; ask without it to start a new one", ErrNoSession, q.Session)
		}
		q.Role = cmp.Or(q.Role, lastTurn(h.consultation).Role)
	}
	if h.role, err = s.roles.named(cmp.Or(q.Role, s.settings.Consult.Role, usualRole)); err != nil {
		return h, err
	}
	if h.role.offBy != "" {
		return h, fmt.Errorf("%w: the role %s is disabled by %s; set that to true, or ask another role", ErrDisabled, h.role.Name, h.role.offBy)
	}
	if h.client, err = model.New(s.Env, s.settings.Model, h.role.modelID()); err != nil {
		return h, err
	}
	h.turn = session.Exchange{Role: h.role.Name, Origin: s.Asker, Model: h.role.Model, Question: s.clean(q.Text), Context: s.clean(q.Context)}
	h.prompt, err = h.compose(ctx)
	return h, err
}

func (s *sitting) ask(ctx context.Context, q Question) (Answer, error) {
	h, err := s.prepare(ctx, q, s.live)
	if err != nil {
		return Answer{}, err
	}
	reply, err := h.deliberate(ctx, q.Stream)
	if errors.Is(err, model.Missing) {
		err = fmt.Errorf("%w; or give the role another model with %s", err, h.role.variable("MODEL"))
	}
	if err != nil {
		return Answer{}, err
	}
	c := h.consultation
	h.turn.Time, h.turn.Response = s.Now().UTC(), s.clean(reply.Text)
	c.Active, c.Turns = h.turn.Time, append(c.Turns, h.turn)
	if err := s.keep(ctx, func(tx *store.Tx) error { return save(ctx, tx, &c) }); err != nil {
		return Answer{}, err
	}
	answer := Answer{
		Response: h.turn.Response, SessionID: c.ID, TurnCount: len(c.Turns), EstimatedTokens: h.prompt.Tokens, Model: h.role.Model, Role: h.role.Name,
		Warnings: append(sizeWarnings(s.settings.Consult, h.prompt.Tokens, len(c.Turns)), h.prompt.Warnings...),
	}
	if reply.CutOff {
		answer.Warnings = append(answer.Warnings, fmt.Sprintf("the answer was cut off at %d tokens; ask for the rest, or raise the role's max_tokens", h.replyTokens()))
	}
	return answer, nil
}

// save gives a new consultation an id that no live one has.
func save(ctx context.Context, tx *store.Tx, c *session.Consultation) error {
	for c.ID == "" {
		id := fmt.Sprintf("%s_%d_%d", c.Turns[0].Role, c.Active.Unix(), 1+rand.IntN(999_999))
		if _, err := tx.Consultation(ctx, store.Everywhere(), id); errors.Is(err, store.ErrNotFound) {
			c.ID = id
		} else if err != nil {
			return err
		}
	}
	return tx.SaveConsultation(ctx, *c)
}

func lastTurn(c session.Consultation) session.Exchange { return c.Turns[len(c.Turns)-1] }

func sizeWarnings(s config.ConsultSettings, tokens, turns int) []string {
	warnings := []string{}
	switch {
	case tokens > s.CriticalTokens:
		warnings = append(warnings, fmt.Sprintf("critical: the context is about %d tokens, above %d; end this session and start a new one", tokens, s.CriticalTokens))
	case tokens > s.WarnTokens:
		warnings = append(warnings, fmt.Sprintf("the context is about %d tokens, above %d; consider a new session", tokens, s.WarnTokens))
	}
	if s.WarnTurns > 0 && turns >= s.WarnTurns {
		warnings = append(warnings, fmt.Sprintf("the session has %d turns, and the adviser sees only the last %d in full", turns, s.Turns))
	}
	return warnings
}
