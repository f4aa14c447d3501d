package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/session"
)

// Contact returns the tombstone of a contact.
func (g *Graveyard) Contact(who session.Audience) Tombstone {
	return g.keyed(OfContact, strings.ToLower(string(who)))
}

// HasContact reports whether a contact has ever been forgotten.
func (g *Graveyard) HasContact(who session.Audience) bool {
	_, forgotten := g.contacts[g.Contact(who)]
	return forgotten
}

// turnsOf returns a test, for a chat's events in order, of whether each is in a turn of a contact that picks
// accepts: their message with all that answers it, and any later compaction, which may tell of it.
func (g *Graveyard) turnsOf(chat session.Chat, picks func(contact Tombstone, said time.Time) bool) func(session.Event) bool {
	within, ever := false, false
	return func(e session.Event) bool {
		if e.Kind == session.Prompt || e.IsStub() && e.Sender != "" {
			within = e.Sender != "" && picks(g.Contact(session.Contact(chat.Channel, e.Sender)), e.Time)
		}
		within = within || e.Audience != "" && picks(g.Contact(e.Audience), e.Time)
		ever = ever || within
		return within && e.Kind != session.Reset || ever && e.Kind == session.Summary
	}
}

// WithoutContacts drops from a chat's events the turns of the contacts that have been forgotten since.
func (g *Graveyard) WithoutContacts(chat session.Chat, events []session.Event) []session.Event {
	if len(g.contacts) == 0 || chat.Conversation == "" {
		return events
	}
	return slices.DeleteFunc(events, g.turnsOf(chat, func(contact Tombstone, said time.Time) bool {
		at, forgotten := g.contacts[contact]
		return forgotten && said.Before(at)
	}))
}

// EachInChats calls the function that visit returns with each event of each chat. Who sent one is only in the archive.
func (r Reader) EachInChats(ctx context.Context, visit func(Record) func(session.Event)) error {
	chats, err := r.records(ctx, "conversation <> '' ORDER BY began, id")
	for _, s := range chats {
		each := visit(s)
		if err := r.EventsAndStubs(ctx, Everywhere(), s, 1, s.LastSeq, func(e session.Event) error {
			each(e)
			return nil
		}); err != nil {
			return err
		}
	}
	return err
}

func (r Reader) positionsOfContact(ctx context.Context, t Tombstone) (positions []Position, err error) {
	g, err := r.Graveyard(ctx)
	if err != nil {
		return nil, err
	}
	err = r.EachInChats(ctx, func(s Record) func(session.Event) {
		isTheirs := g.turnsOf(s.Chat, func(contact Tombstone, _ time.Time) bool { return contact == t })
		return func(e session.Event) {
			if isTheirs(e) {
				positions = append(positions, Position{s.Row, int64(e.Seq)})
			}
		}
	})
	return positions, err
}
