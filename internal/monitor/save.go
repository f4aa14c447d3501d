package monitor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// chat is a conversation of a warden's.
type chat struct {
	agent string
	session.Chat
	agent.Seat
}

// subject reports false for a conversation with nobody at the other end, such as a job's.
func (c chat) subject() (subject, bool) {
	s := subject{c.agent, c.Workspace, ingest.CleanID(c.With)}
	if c.Type == session.MainChat {
		s.Audience = session.OwnerOnly
	}
	return s, c.Type == session.MainChat || (c.Type == session.GroupChat || c.Type == session.DirectChat) && idOf(s.Audience) != ""
}

// keeper writes the memory files from the archive.
type keeper struct {
	folder
	store *store.Store
}

// learn brings a conversation's profiles up to date, and returns them. It writes their
// files if there is a new lesson, and with detail set it writes them in full.
func (k keeper) learn(ctx context.Context, c chat, r *rules, detail bool) (learned []*profile, err error) {
	s, ok := c.subject()
	if !ok {
		return nil, nil
	}
	// An erasure waits for this lock, and so finds whatever was written from before it.
	err = k.writing(ctx, func() error {
		return k.store.View(ctx, func(reader store.Reader) error {
			g, err := reader.Graveyard(ctx)
			if err != nil {
				return err
			}
			name := g.Secrets.Text(ingest.Clean(c.Name))
			for queue := []subject{s}; len(queue) > 0; queue, name = queue[1:], "" {
				p := k.profile(queue[0])
				if err := k.update(ctx, reader, p, c, name, r, detail); err != nil {
					return err
				}
				for _, guest := range p.Guests {
					queue = append(queue, subject{c.agent, c.Workspace, guest})
				}
				learned = append(learned, p)
			}
			return nil
		})
	})
	return learned, err
}

func (k keeper) update(ctx context.Context, reader store.Reader, p *profile, c chat, name string, r *rules, detail bool) error {
	due := p.follow(r) || detail
	if conversation := ingest.CleanID(c.Conversation); !slices.Contains(p.Conversations, conversation) {
		if p.Conversations = append(p.Conversations, conversation); c.Type == session.MainChat && !p.isOwner() {
			p.Visited = append(p.Visited, conversation)
		}
	}
	due = p.rename(name) || due
	lesson, err := p.catchUp(ctx, reader)
	if err != nil {
		return err
	}
	if p.Detailed = p.Detailed || detail; due || lesson {
		return k.save(p)
	}
	return k.saveProfile(p)
}

// saveProfile keeps no name of someone of whom nothing is known.
func (f folder) saveProfile(p *profile) error {
	if p.Turns == 0 && p.Path == "" {
		p.Name = ""
	}
	return writeJSON(f.profilePath(p.id()), p)
}

func (f folder) page(p *profile) notes.File {
	return notes.File{Path: p.Path, Ledger: filepath.Join(f.ledgers(), p.id()+".json"), Title: p.title(), OldTitle: p.Title, Sections: pageSections[:]}
}

// save writes all that rests on a profile, and then the profile. After a crash the same lines are therefore made again, and none twice.
func (f folder) save(p *profile) error {
	kept, err := f.writePage(p)
	if err == nil && len(p.Lessons) > 0 {
		err = f.addLessons(p)
	}
	if err == nil {
		err = f.writeGuides(p, kept)
	}
	if err != nil {
		return err
	}
	return f.saveProfile(p)
}

func (f folder) writePage(p *profile) (kept []session.Item, err error) {
	lines := p.lines()
	if len(lines) == 0 && p.Path == "" {
		return nil, nil
	}
	if err := f.settle(p); err != nil {
		return nil, err
	}
	if kept, err = f.page(p).Revise(p.Room, func([]session.Item) []session.Item { return lines }); err != nil {
		return nil, err
	}
	if p.Title = p.title(); len(lines) > 0 {
		return kept, nil
	}
	if _, written, err := f.page(p).Read(); err != nil || written {
		return nil, err
	}
	return nil, f.removePage(p)
}

func (f folder) removePage(p *profile) error {
	if p.Path == "" {
		return nil
	}
	if err := errors.Join(f.page(p).Remove(), safefile.Remove(f.claimOf(p.Path))); err != nil {
		return err
	}
	p.Path, p.Title = "", ""
	return nil
}
