package consult

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
)

// Prompt is the request that opens a turn.
type Prompt struct {
	Model    string          `json:"model"`
	System   string          `json:"system"`
	Messages []model.Message `json:"messages"`
	Tiers    []Tier          `json:"tiers"`
	// Tokens is the sum over the tiers.
	Tokens   int      `json:"estimated_tokens"`
	Warnings []string `json:"warnings"`
}

// Tier is the size of one part of a prompt.
type Tier struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
	// Budget is 0 for a part that is never shortened.
	Budget int `json:"budget,omitempty"`
}

// add puts a tier in the system prompt, cut to its budget. A budget of 0 leaves it out.
func (p *Prompt) add(name, heading, text string, budget int) {
	if text = strings.TrimSpace(ingest.Clean(text)); text == "" || budget == 0 {
		return
	}
	text = cut("# "+heading+"\n"+text, budget*model.BytesPerToken-len("\n\n")) + "\n\n"
	p.System += text
	p.count(name, text, budget)
}

func (p *Prompt) count(name, text string, budget int) {
	tokens := model.Tokens(text)
	p.Tiers, p.Tokens = append(p.Tiers, Tier{Name: name, Tokens: tokens, Budget: budget}), p.Tokens+tokens
}

// inside is the room that a tier's heading leaves of its budget.
func inside(budget int) int {
	const heading = 10
	return max(0, budget-heading)
}

// cut returns at most limit bytes of text, ending at a line if one is near, and marks the cut.
func cut(text string, limit int) string {
	const mark = " […]"
	if len(text) <= limit {
		return text
	}
	if limit < len(mark) {
		return ""
	}
	head := prose.Head(text, limit-len(mark))
	if end := strings.LastIndex(head, "\n"); end > len(head)*3/4 {
		head = head[:end]
	}
	return strings.TrimSpace(head) + mark
}

// replyTokens leaves most of a small window to the prompt.
func (h hearing) replyTokens() int { return min(h.role.MaxTokens, h.client.Window/4) }

func (h hearing) compose(ctx context.Context) (Prompt, error) {
	s := h.settings.Consult
	base := Prompt{Model: h.role.Model, Warnings: []string{}}
	// The probes and git wait for others, and so come before the store is held.
	probes, git := h.probes(ctx), h.gitState(ctx)
	err := h.store.View(ctx, func(r store.Reader) error {
		project, err := h.projectState(ctx, r, inside(s.Budgets.Project))
		if err != nil {
			return err
		}
		status, err := h.storeStatus(ctx, r)
		if err != nil {
			return err
		}
		activity, err := h.activity(ctx, r, inside(s.Budgets.Activity))
		base.add("project", "Project", project, s.Budgets.Project)
		base.add("role", "Your role", h.role.text(), s.Budgets.Role)
		base.add("status", "System status, probed just now", status+probes, s.Budgets.Status)
		base.add("activity", "Recent activity", activity, s.Budgets.Activity)
		base.add("git", "Git", git, s.Budgets.Git)
		return err
	})
	if err != nil {
		return base, err
	}
	wanted := min(s.Turns, len(h.consultation.Turns))
	for shown := wanted; ; shown-- {
		p := h.withConversation(base, shown)
		if p.Tokens+h.replyTokens() > h.client.Window && shown > 0 {
			continue
		}
		if shown < wanted {
			p.Warnings = append(p.Warnings, fmt.Sprintf("only %d of the last %d turns fit the model's window of %d tokens; the others are summed up", shown, wanted, h.client.Window))
		}
		return p, nil
	}
}

// withConversation completes p with the last few turns in full, a summary of the others, and the question.
func (h hearing) withConversation(p Prompt, shown int) Prompt {
	p.Tiers = slices.Clone(p.Tiers)
	turns, budget := h.consultation.Turns, h.settings.Consult.Budgets.Summary
	earlier, last := turns[:len(turns)-shown], turns[len(turns)-shown:]
	p.add("summary", "Earlier in this conversation", summary(earlier, inside(budget)), budget)
	if tools := h.toolsText(); tools != "" {
		p.System += tools
		p.count("tools", tools, 0)
	}
	said := ""
	for _, t := range last {
		question, response := t.Asked(), t.Response
		// A model would take a colleague's words for its own.
		if t.Role != h.role.Name {
			question, response = "(Asked of "+t.Role+", not of you.)\n"+question, "("+t.Role+" answered:)\n"+response
		}
		p.Messages, said = append(p.Messages, model.User(question), model.Assistant(response)), said+question+response
	}
	p.count("turns", said, 0)
	p.Messages = append(p.Messages, model.User(h.turn.Asked()))
	p.count("question", h.turn.Asked(), 0)
	return p
}
