package monitor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// erasing runs change on all profiles, unless the monitor has never run.
func (f folder) erasing(ctx context.Context, change func([]*profile) error) error {
	if _, err := os.Stat(string(f)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return f.writing(ctx, func() error { return change(f.profilesFrom("")) })
}

func workspacesOf(profiles []*profile) map[string]*profile {
	workspaces := map[string]*profile{}
	for _, p := range profiles {
		workspaces[p.Workspace] = p
	}
	return workspaces
}

// Scrub takes the lines that holds picks out of the memory files, whoever wrote them. MEMORY.md is the assistant's own, and is left to [Erase].
func Scrub(ctx context.Context, home config.Home, holds func(line string) bool) error {
	f := folderOf(home)
	return f.erasing(ctx, func(profiles []*profile) (err error) {
		for _, p := range profiles {
			if p.Path != "" {
				err = errors.Join(err, f.page(p).Scrub(holds))
			}
		}
		for workspace := range workspacesOf(profiles) {
			err = errors.Join(err, f.learning(workspace).Scrub(holds))
		}
		return err
	})
}

// Erase makes again, from what is left of them, all that rested on some sessions. Call it once the store no longer has the text.
func Erase(ctx context.Context, home config.Home, r store.Reader, lost []session.Key) error {
	f := folderOf(home)
	return f.erasing(ctx, func(profiles []*profile) error {
		g, err := r.Graveyard(ctx)
		if err != nil {
			return err
		}
		for workspace, p := range workspacesOf(profiles) {
			_, failure := f.learning(workspace).Revise(p.Room, func(ours []session.Item) []session.Item {
				return slices.DeleteFunc(ours, func(item session.Item) bool { return item.From != nil && slices.Contains(lost, *item.From) })
			})
			err = errors.Join(err, failure)
		}
		for _, p := range profiles {
			restsOnLost := slices.ContainsFunc(lost, func(key session.Key) bool { return key.Agent == p.Agent && p.Cursors[key.ID] != nil })
			if restsOnLost || g.Secrets.Holds(p.Name) || p.Turns == 0 {
				err = errors.Join(err, f.remake(ctx, r, g, p))
			}
		}
		// The log and the sizes name sessions, and a write that was killed may have left a profile's copy.
		unwanted := []string{f.log(), f.log() + ".1", f.sizes(), f.requests()}
		for _, dir := range []string{f.profiles(), f.guides()} {
			entries, _ := os.ReadDir(dir) // there may be none yet
			for _, entry := range entries {
				if strings.HasSuffix(entry.Name(), safefile.TempSuffix) {
					unwanted = append(unwanted, filepath.Join(dir, entry.Name()))
				}
			}
		}
		for _, path := range unwanted {
			err = errors.Join(err, os.RemoveAll(path))
		}
		return errors.Join(err, f.publish(ctx, r))
	})
}

func (f folder) remake(ctx context.Context, r store.Reader, g *store.Graveyard, p *profile) error {
	p.reading, p.Name, p.ListedAs = reading{}, g.Secrets.Text(p.Name), g.Secrets.Text(p.ListedAs)
	if _, err := p.catchUp(ctx, r); err != nil {
		return err
	}
	// A contact who is forgotten goes with all that a person has added about them.
	if p.Turns == 0 && g.HasContact(p.Audience) {
		if err := f.removePage(p); err != nil {
			return err
		}
	}
	if err := f.save(p); err != nil || p.Turns > 0 || p.Path != "" || len(p.Proposals) > 0 || p.ListedAs != "" {
		return err
	}
	return safefile.Remove(f.profilePath(p.id()))
}
