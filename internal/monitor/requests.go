package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/ingest"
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
