package forget

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

var errNoContact = errors.New("no contact is called")

// nameContact finds the one contact with a name, an id, an audience or a direct chat's key.
func (p *Plan) nameContact(ctx context.Context, r store.Reader, what string) error {
	found := map[session.Audience]bool{}
	err := r.EachInChats(ctx, func(s store.Record) func(session.Event) {
		return func(e session.Event) {
			who, names := session.Contact(s.Channel, strings.ToLower(e.Sender)), []string{e.Author, e.Sender}
			if strings.HasPrefix(string(e.Audience), "contact:") {
				who = e.Audience
			}
			if names = append(names, string(who), strings.TrimPrefix(string(who), "contact:")); s.Type == session.DirectChat {
				names = append(names, s.Conversation, s.Name)
			}
			if e.Kind == session.Prompt && who != session.Unknown && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, what) }) {
				found[who] = true
			}
		}
	})
	contacts := slices.Sorted(maps.Keys(found))
	switch {
	case err != nil:
		return err
	case len(contacts) == 0:
		return fmt.Errorf("%w %q; give their whole name, their id, or the key of their direct chat", errNoContact, what)
	case len(contacts) > 1:
		return fmt.Errorf("%d contacts are called %q; give one of %v", len(contacts), what, contacts)
	}
	g, err := r.Graveyard(ctx)
	if err == nil {
		p.Kind, p.Name, p.tombstones = Contact, strings.TrimPrefix(string(contacts[0]), "contact:"), []store.Tombstone{g.Contact(contacts[0])}
	}
	return err
}
