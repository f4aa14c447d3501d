package monitor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Page is a memory file.
type Page struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Summarize brings the file of the conversation with a key or a name up to date, whatever its size, and returns it.
// With no key it takes the one that was last written to.
func (m Monitor) Summarize(ctx context.Context, key string) (page Page, s *Session, err error) {
	err = folderOf(m.Env.Home).checking(ctx, func() error {
		c := m.begin()
		c.measure(ctx, false)
		w, err := c.conversation(key)
		if err != nil {
			return err
		}
		if s = w.Session; !c.mayCapture(w) {
			return errors.New(uncaptured)
		}
		if err := c.tendAll(ctx, []*watched{w}, func(ctx context.Context, t *tending, w *watched) error { return t.save(ctx, w, true) }); err != nil {
			return err
		} else if w.Error != "" {
			return errors.New(w.Error)
		}
		about, _ := w.chat().subject()
		p := c.profile(about)
		if page.Path = p.Path; p.Path == "" {
			return fmt.Errorf("%s is unprofiled, or nothing has been said in it", w.Key)
		}
		page.Text, _, err = c.page(p).Read()
		return err
	})
	page.Text = ingest.Clean(page.Text)
	return page, s, err
}

func (c *check) conversation(key string) (*watched, error) {
	kept := slices.DeleteFunc(slices.Clone(c.watched), func(w *watched) bool { return !w.isKept() })
	if key == "" && len(kept) > 0 {
		return slices.MaxFunc(kept, func(a, b *watched) int { return a.live.Active.Compare(b.live.Active) }), nil
	}
	s, err := c.find(key)
	if i := slices.IndexFunc(kept, func(w *watched) bool { return w.Session == s }); i >= 0 {
		return kept[i], nil
	} else if err == nil {
		err = fmt.Errorf("%s is no main, direct or group chat; baton handoff --session %s gives its summary", s.Key, s.Session)
	}
	return nil, err
}

// Learned returns each workspace's session-learning.md.
func (m Monitor) Learned() (pages []Page, err error) {
	pages = []Page{}
	for _, warden := range wardens() {
		for _, workspace := range warden.Workspaces(m.Env) {
			file := folderOf(m.Env.Home).learning(workspace)
			text, written, failure := file.Read()
			if err = errors.Join(err, failure); written {
				pages = append(pages, Page{file.Path, ingest.Clean(text)})
			}
		}
	}
	return pages, err
}

func wardens() (found []agent.Warden) {
	for _, host := range all.Hosts() {
		if warden, ok := host.(agent.Warden); ok {
			found = append(found, warden)
		}
	}
	return found
}

// Reflect draws the lessons from some sessions' latest turns. It uses no model, and leaves alone a workspace where the monitor has never run.
func (m Monitor) Reflect(ctx context.Context, s *store.Store, sessions []store.Record) (err error) {
	k, known := keeper{folderOf(m.Env.Home), s}, map[string]*rules{}
	for _, record := range sessions {
		host, _ := all.Host(record.Agent)
		warden, ok := host.(agent.Warden)
		if !ok || record.Conversation == "" {
			continue
		}
		c := chat{record.Agent, record.Chat, warden.Seat(m.Env, record.Conversation)}
		if _, loaded := known[c.Workspace]; !loaded {
			known[c.Workspace], _ = loadRules(c.Workspace) // a check reports a broken config
		}
		about, kept := c.subject()
		if r := known[c.Workspace]; kept && r != nil && r.saved != nil && r.reflects && k.profile(about).isBehind(record) {
			_, failure := k.learn(ctx, c, r, false)
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (p *profile) isBehind(s store.Record) bool {
	return p.Cursors[s.ID] == nil || p.Cursors[s.ID].Rules < s.LastSeq
}

// Text gives a report for a person. With every set it lists the sessions that are fine too, as far as they fit.
func (r Report) Text(every bool) string {
	const mostFine = 40
	var text strings.Builder
	counts := map[Level]int{}
	for _, s := range r.Sessions {
		if counts[s.Level]++; s.Level == OK && (!every || counts[OK] > mostFine) && s.Error == "" {
			continue
		}
		fmt.Fprintf(&text, "%-8s %7s  %s\n", s.Level, Size(s.Bytes), s.label())
		lines := s.Steps
		if len(s.Bloat) > 0 {
			lines = append([]string{"taken up by " + s.Bloat.causes()}, lines...)
		}
		if s.Waiting != "" {
			lines = append(slices.Clone(lines), "not retired: "+s.Waiting)
		}
		for _, line := range lines {
			fmt.Fprintf(&text, "%18s%s\n", "", line)
		}
	}
	if len(r.Sessions) == 0 {
		return "No sessions were found.\n"
	}
	var parts []string
	for _, level := range slices.SortedFunc(maps.Keys(counts), highestFirst) {
		parts = append(parts, fmt.Sprint(counts[level], " ", level))
	}
	return text.String() + "Sessions: " + strings.Join(parts, ", ") + ".\n"
}

func (s *Session) label() string {
	label := fmt.Sprintf("%s %s %s", s.Agent, s.Type, s.Key)
	if s.Name != "" && s.Type != session.MainChat {
		label += " (" + display(s.Name) + ")"
	}
	return label
}
