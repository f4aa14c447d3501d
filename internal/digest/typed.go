package digest

import (
	"time"

	"github.com/baton/baton/session"
)

// Typed is what the owner wrote themselves in a prompt, without what they pasted.
type Typed struct {
	session.Place
	Event     string
	Time      time.Time
	Sentences []string
}

func (a *account) typed() (prompts []Typed) {
	for _, t := range a.turns {
		if t.Prompt.Origin == session.FromOwner {
			prompts = append(prompts, Typed{Place: t.Place, Event: t.Prompt.Event, Time: t.Began, Sentences: t.request.typed})
		}
	}
	return prompts
}
