package monitor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// subject is whom a profile is about: a contact, a group, or for a main chat the owner.
type subject struct {
	Agent     string           `json:"agent"`
	Workspace string           `json:"workspace"`
	Audience  session.Audience `json:"audience"`
}

const ownerPrefix = "owner-"

func (s subject) isOwner() bool { return s.Audience == session.OwnerOnly }
func (s subject) isGroup() bool { return strings.HasPrefix(string(s.Audience), "group:") }

func (s subject) id() string {
	id := session.Hash(s.Agent, s.Workspace, string(s.Audience))
	if s.isOwner() {
		return ownerPrefix + id
	}
	return id
}

// profile is what is known of a subject. Its reading can be made again from the archive.
type profile struct {
	subject
	Name          string   `json:"name"`
	Conversations []string `json:"conversations"`
	// Visited are those of them in which a contact was only a guest: the owner's main chat.
	Visited []string `json:"visited,omitempty"`
	// Path is its file, and Title that file's first line.
	Path  string `json:"path,omitempty"`
	Title string `json:"title,omitempty"`
	// Detailed is set from its first warning on. Until then its file holds only lessons.
	Detailed bool `json:"detailed,omitempty"`
	// Proposals are the ids of the memories that go into MEMORY.md once promoted.
	Proposals []string `json:"proposals,omitempty"`
	// Unprofiled, Reflects and Room are the rules that it was read under.
	Unprofiled unprofiled `json:"unprofiled,omitempty"`
	Reflects   bool       `json:"reflects"`
	Room       int        `json:"room"`
	// ListedAs is the entry of Unprofiled that was once its name, so that a new name does not undo that.
	ListedAs string `json:"listed_as,omitempty"`
	reading
}

type reading struct {
	portrait
	// Cursors says how far each session has been read, by its id.
	Cursors map[string]*cursor `json:"cursors"`
	// Written is what a model has made of the turns.
	Written []session.Item `json:"written,omitempty"`
	// Guests are the contacts who have written in the owner's main chat.
	Guests []session.Audience `json:"guests,omitempty"`
	// Listed are the ids of the senders who have written under a name that is unprofiled.
	Listed []string `json:"listed,omitempty"`
}

type cursor struct {
	Rules int `json:"rules"`
	Model int `json:"model,omitempty"`
	// Skipping is set within the turn of someone who is unprofiled.
	Skipping bool `json:"skipping,omitempty"`
}

func (f folder) profilePath(id string) string { return filepath.Join(f.profiles(), id+".json") }

func (f folder) profile(s subject) *profile {
	p := readJSON[profile](f.profilePath(s.id()))
	p.subject = s
	return &p
}

// profilesFrom returns the profiles whose ids have a prefix.
func (f folder) profilesFrom(prefix string) (all []*profile) {
	entries, _ := os.ReadDir(f.profiles()) // there are none before the first check
	for _, entry := range entries {
		if id, saved := strings.CutSuffix(entry.Name(), ".json"); saved && strings.HasPrefix(id, prefix) {
			if p := readJSON[profile](f.profilePath(id)); p.Agent != "" {
				all = append(all, &p)
			}
		}
	}
	return all
}

// follow begins the reading again if the rules leave out other people than before, and reports whether it did.
func (p *profile) follow(r *rules) (anew bool) {
	if anew = !slices.Equal(p.Unprofiled, r.unprofiled); anew {
		p.reading = reading{}
	}
	anew = anew || p.Room != r.fileBytes
	p.Unprofiled, p.Reflects, p.Room = r.unprofiled, r.reflects, r.fileBytes
	return anew
}

func (p *profile) isLeftOut() bool {
	own := slices.DeleteFunc(slices.Clone(p.Conversations), func(key string) bool { return slices.Contains(p.Visited, key) })
	return p.Unprofiled.has(p.Audience, append(own, p.Name, p.ListedAs)...)
}

// rename takes any name but an empty one, and reports whether it is new.
func (p *profile) rename(name string) (changed bool) {
	for _, known := range []string{p.Name, name} {
		if p.Unprofiled.has("", known) {
			p.ListedAs = strings.ToLower(known)
		}
	}
	if changed = name != "" && name != p.Name; changed {
		p.Name = name
	}
	return changed
}

// leavesOut reports whether a sender is unprofiled, under any of the names by which their direct chat could be. It notes one who is so by name.
func (p *profile) leavesOut(id, name string) bool {
	if id != "" && p.Unprofiled.has("", name) && !slices.Contains(p.Listed, id) {
		p.Listed = append(p.Listed, id)
	}
	contact := session.Contact(channelOf(p.Audience), id)
	return p.Unprofiled.has(contact, id, name) || slices.Contains(p.Listed, id) ||
		id != "" && slices.ContainsFunc(p.Unprofiled, func(key string) bool { return strings.HasSuffix(key, ":direct:"+strings.ToLower(id)) })
}

// sessions returns those of the profile's conversations, oldest first.
func (p *profile) sessions(ctx context.Context, r store.Reader) ([]store.Record, error) {
	scope := store.Scope{Audience: session.OwnerOnly}
	for _, conversation := range p.Conversations {
		scope.Projects = append(scope.Projects, session.Chat{Conversation: conversation}.Project(p.Agent))
	}
	all, err := r.Sessions(ctx, scope)
	return slices.DeleteFunc(all, func(s store.Record) bool { return s.Parent != "" || s.LastSeq == 0 }), err
}

// each visits the events of a session, after a number, that the profile may rest on.
func (p *profile) each(ctx context.Context, r store.Reader, s store.Record, after int, skipping *bool, visit func(session.Event)) error {
	return r.Events(ctx, store.Everywhere(), s, after+1, s.LastSeq, func(e session.Event) error {
		if e.Kind == session.Prompt {
			*skipping = p.leavesOut(e.Sender, e.Author)
		}
		switch {
		case s.Type == session.MainChat && e.Audience != p.Audience:
			if p.isOwner() && e.Kind == session.Prompt && idOf(e.Audience) != "" && !slices.Contains(p.Guests, e.Audience) {
				p.Guests = append(p.Guests, e.Audience)
			}
		// What a compaction kept may tell of anyone.
		case !*skipping && e.Kind != session.Summary:
			visit(e)
		}
		return nil
	})
}

// catchUp reads what is new, and reports whether that held a lesson.
func (p *profile) catchUp(ctx context.Context, r store.Reader) (learned bool, err error) {
	sessions, err := p.sessions(ctx, r)
	if p.isLeftOut() {
		p.reading, sessions = reading{}, nil
	}
	before := p.lessonsDrawn()
	for _, s := range sessions {
		at := cmp.Or(p.Cursors[s.ID], &cursor{})
		if at.Rules >= s.LastSeq {
			continue
		}
		if err := p.each(ctx, r, s, at.Rules, &at.Skipping, func(e session.Event) { p.add(s.Session, e, p.Reflects) }); err != nil {
			return false, err
		}
		if p.Cursors == nil {
			p.Cursors = map[string]*cursor{}
		}
		at.Rules, p.Cursors[s.ID] = s.LastSeq, at
	}
	// A contact in a main chat has no name but the one on their messages.
	if p.Name == "" && !p.isGroup() && !p.isOwner() && len(p.People) > 0 {
		if p.rename(p.People[0].Name); p.isLeftOut() {
			p.reading = reading{}
		}
	}
	return p.lessonsDrawn() > before, err
}

func (p *portrait) lessonsDrawn() (n int) {
	for _, count := range p.Signals {
		n += count
	}
	return n
}
