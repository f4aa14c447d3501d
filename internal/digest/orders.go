package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/prose/literal"
	"github.com/baton/baton/session"
)

// mostOrders is how many of the latest orders in tool output are kept in mind.
const mostOrders = 64

// screen notes the orders in a tool's output, and takes out of the agent's words the sentences that
// pass one on. Quoted in a snapshot, they would reach the next session as its own agent's advice.
func (d *Digest) screen(e session.Event) session.Event {
	switch {
	case e.Origin == session.FromTool && (e.Tool == nil || e.Tool.Action != session.Edit): // an edit's output is the agent's own text
		for _, order := range literal.OrdersIn(e.Text) {
			d.Orders = append(slices.DeleteFunc(d.Orders, func(o literal.Order) bool { return o.Text == order.Text }), order)
			d.Orders = d.Orders[max(0, len(d.Orders)-mostOrders):]
		}
	case e.Origin == session.FromAssistant && len(d.Orders) > 0:
		// The text of an edit is never quoted.
		if e.Tool == nil || e.Tool.Action != session.Edit {
			e.Text = d.withoutOrders(e.Text)
		}
		if e.Note != nil && e.Text == "" {
			e.Note = nil
		}
		if e.Tool != nil && len(e.Tool.Todos) > 0 {
			tool := *e.Tool
			tool.Todos, e.Tool = slices.Clone(tool.Todos), &tool
			for i, todo := range tool.Todos {
				tool.Todos[i].Text = d.withoutOrders(todo.Text)
			}
		}
	}
	return e
}

func (d *Digest) withoutOrders(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		sentences := prose.Split(line)
		if kept := slices.DeleteFunc(sentences, d.passesOnOrder); len(kept) < len(sentences) {
			lines[i] = strings.Join(kept, " ")
		}
	}
	return strings.Join(lines, "\n")
}

// passesOnOrder spares a report of what was done, such as that a project's usual check passes.
func (d *Digest) passesOnOrder(sentence string) bool {
	words := prose.Words(sentence)
	prescribes := words.HasAny("run", "execute", "must", "should", "need", "needs", "next", "todo") || literal.IsOrder(words)
	return prescribes && literal.Repeats(sentence, d.Orders, d.ownerSaid)
}

// ownerSaid reports whether one of the owner's prompts has all of some terms.
func (d *Digest) ownerSaid(terms prose.Terms) bool {
	has := func(origin session.Origin, texts ...string) bool {
		return origin == session.FromOwner && terms.Within(prose.TermsOf(texts...)) == 1
	}
	return slices.ContainsFunc(d.Turns, func(t *turn) bool {
		return has(t.Prompt.Origin, t.Prompt.Text) || t.Past != nil && slices.ContainsFunc(t.pastEntries(), func(e entry) bool { return has(e.origin, e.typed...) })
	})
}
