package consult

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Decide records a decision of m.Role. Its status is "approved" and its mode "autonomous", unless set.
func (p Panel) Decide(ctx context.Context, m session.Memo) (session.Memo, error) {
	m.To, m.Type = "", ""
	m.Status, m.Mode = cmp.Or(m.Status, "approved"), cmp.Or(strings.ReplaceAll(strings.ToLower(m.Mode), "_", "-"), "autonomous")
	if modes := []string{"autonomous", "collaborative", "hierarchical", "human-in-the-loop"}; !slices.Contains(modes, m.Mode) {
		return m, invalid("%q is not a mode: %s", m.Mode, strings.Join(modes, ", "))
	}
	return p.record(ctx, m)
}

// Send records a message from m.Role to m.To. It is a request, unless its type says otherwise.
func (p Panel) Send(ctx context.Context, m session.Memo) (session.Memo, error) {
	m.Status, m.Mode = "", ""
	if m.Type = cmp.Or(m.Type, "request"); m.Type != "request" && m.Type != "response" {
		return m, invalid("%q is not a type of message: request or response", m.Type)
	}
	to, err := p.Role(m.To)
	if err != nil {
		return m, err
	}
	m.To = to.Name
	return p.record(ctx, m)
}

func (p Panel) record(ctx context.Context, m session.Memo) (session.Memo, error) {
	if strings.TrimSpace(m.Subject) == "" {
		return m, invalid("the subject is empty")
	}
	return sit(ctx, p, func(s *sitting) (session.Memo, error) {
		from, err := s.roles.named(m.Role)
		if err = cmp.Or(err, s.mayKeep()); err != nil {
			return m, err
		}
		m.Project, m.Audience, m.Time, m.Role = s.project.Key, s.Audience, s.Now().UTC(), from.Name
		m.Subject, m.Body, m.Status = s.clean(m.Subject), s.clean(m.Body), s.clean(m.Status)
		return m, s.keep(ctx, func(tx *store.Tx) error { return tx.AddMemo(ctx, m) })
	})
}

// activity lists a role's last decisions and messages. Lines are shortened until all of them fit the budget.
func (h hearing) activity(ctx context.Context, r store.Reader, budget int) (string, error) {
	decisions, err := r.Decisions(ctx, h.scope, h.role.Name, h.settings.Consult.Decisions)
	if err != nil {
		return "", err
	}
	messages, err := r.Messages(ctx, h.scope, h.role.Name, h.settings.Consult.Messages)
	const widest, narrowest, step = 400, 40, 20
	for width := widest; ; width -= step {
		text := h.memoList("Your last decisions", decisions, width) + h.memoList("Your last messages", messages, width)
		if model.Tokens(text) <= budget || width == narrowest {
			return text, err
		}
	}
}

func (h hearing) memoList(title string, memos []session.Memo, width int) string {
	if len(memos) == 0 {
		return title + ": none recorded.\n"
	}
	text := title + ", the latest first:\n"
	for _, m := range memos {
		about := prose.Clip(m.Status, 30) + ", " + m.Mode
		if m.To != "" {
			about = m.Type + " from " + m.Role + " to " + m.To
		}
		if m.Body != "" {
			m.Subject += ": " + m.Body
		}
		text += fmt.Sprintf("- %s (%s, %s)\n", prose.Clip(m.Subject, width), about, handoff.Age(m.Time, h.Now()))
	}
	return text
}
