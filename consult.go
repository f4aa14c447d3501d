package baton

import (
	"context"

	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// Errors of consulting, for [errors.Is].
var (
	ErrRoleDisabled = consult.ErrDisabled
	// ErrNoConsultation is for one that never was, has ended or has expired.
	ErrNoConsultation = consult.ErrNoSession
)

// Question is what an adviser is asked. Only its text is needed.
type Question struct {
	Text string
	// Context is anything else that the adviser should see with it.
	Context string
	// Role is who answers. Unless set, that is whoever answered last, or the user's usual role.
	Role string
	// Session continues a consultation.
	Session string
	// Stream, if set, is handed the answer as it comes.
	Stream func(text string)
}

// Answer is an adviser's reply. It is generated text, and no session is told of it.
type Answer struct {
	Response  string
	SessionID string
	TurnCount int
	// EstimatedTokens is the size of the prompt.
	EstimatedTokens int
	Model           string
	Role            string
	Warnings        []string
}

type (
	// Adviser is a role: its Name, Title, Model, Responsibilities, MayApprove, Escalates and Collaborators.
	Adviser = consult.Role
	// ConsultPrompt is a request as it would be sent: its System text and Messages, and the Tokens of its Tiers.
	ConsultPrompt = consult.Prompt
)

// panel also moves what has expired to the archive.
func (c *Client) panel(ctx context.Context) consult.Panel {
	worker.Sweep(ctx, c.env)
	panel := worker.Panel(c.env, c.dir)
	panel.Asker = session.FromAssistant
	return panel
}

// Advisers returns the roles that can be consulted, by name.
func (c *Client) Advisers() ([]Adviser, error) { return worker.Panel(c.env, c.dir).Roles() }

// Consult asks an adviser that knows the project. A call that fails adds no turn.
func (c *Client) Consult(ctx context.Context, q Question) (Answer, error) {
	answer, err := c.panel(ctx).Ask(ctx, consult.Question(q))
	return Answer(answer), err
}

// PreviewConsult returns what [Client.Consult] would send, and asks no model.
func (c *Client) PreviewConsult(ctx context.Context, q Question) (ConsultPrompt, error) {
	return c.panel(ctx).Prompt(ctx, consult.Question(q))
}

// Consultations returns the project's that can be continued, the latest first.
func (c *Client) Consultations(ctx context.Context) ([]session.Consultation, error) {
	return c.panel(ctx).List(ctx, false)
}

// Consultation returns one that can be continued.
func (c *Client) Consultation(ctx context.Context, id string) (session.Consultation, error) {
	return c.panel(ctx).Show(ctx, id)
}

// EndConsultation returns its history, and moves it to the archive, where [Client.Search] finds it.
func (c *Client) EndConsultation(ctx context.Context, id string) (session.Consultation, error) {
	ended, err := c.panel(ctx).End(ctx, id)
	return ended.Consultation, err
}

// RecordDecision records what m.Role has decided, which that role is told of from then on.
// Unless set, its status is "approved" and its mode "autonomous".
func (c *Client) RecordDecision(ctx context.Context, m session.Memo) error {
	_, err := c.panel(ctx).Decide(ctx, m)
	return err
}

// SendMessage records a request or a response from m.Role to m.To, which both are told of from then on.
func (c *Client) SendMessage(ctx context.Context, m session.Memo) error {
	_, err := c.panel(ctx).Send(ctx, m)
	return err
}
