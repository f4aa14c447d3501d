package forget

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// sweep is where each file beside the store gets erased. A test fails for one that it knows nothing of.
func sweep(ctx context.Context, s *store.Store, home config.Home) error {
	todo, err := readChores(home)
	if err != nil {
		return err
	}
	g, err := s.Graveyard(ctx)
	if err != nil {
		return err
	}
	for _, path := range caches(home) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	if s.Shared() {
		// Its plain copies hold memories too, and one of those may hold in every project.
		err = errors.Join(err, os.RemoveAll(home.Handoffs()))
	}
	for _, project := range todo.Projects {
		// An empty key would name the whole folder.
		if project != "" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(home.Handoffs(), project)))
		}
	}
	err = errors.Join(err,
		notes.Erase(ctx, home, notes.Erasure{Sessions: todo.Gone, Changed: todo.Changed, Holds: g.Secrets.Holds}),
		monitor.Erase(ctx, home, s.Reader, append(todo.Gone, todo.Changed...)),
		removeFiles(home.Handoffs(), func(path string) bool {
			data, err := os.ReadFile(path)
			return err != nil || g.Secrets.Holds(string(data))
		}),
		// Its empty marks keep a session from being told the same twice.
		removeFiles(home.Activity(), func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || info.Size() > 0
		}),
		spool.Untell(home),
		SaveCopy(ctx, s.Reader, home, true),
		removeLibraries(home, g),
		removeLeftovers(home))
	if err != nil {
		return err
	}
	places, err := s.Places(ctx, store.Scope{Projects: todo.Projects, Audience: session.OwnerOnly})
	if err != nil {
		return err
	}
	return handoff.SaveCopies(ctx, s.Reader, home, places, false)
}

// caches go whole. They are made again when they are needed, or are copies of the store that baton made unasked.
func caches(home config.Home) []string {
	return []string{home.Checks(), home.Problem(), home.Backups()}
}

// removeLeftovers deletes what writes that were killed have left.
func removeLeftovers(home config.Home) (err error) {
	entries, err := os.ReadDir(string(home))
	for _, own := range home.Contents() {
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, filepath.Base(own)+".") && strings.Contains(name, safefile.TempSuffix) {
				err = errors.Join(err, safefile.Remove(filepath.Join(string(home), name)))
			}
		}
		err = errors.Join(err, removeFiles(own, func(path string) bool {
			info, err := os.Stat(path)
			// A running hook may be about to put its entry in place. The worker drops what that has been told.
			inUse := own == home.Spool() && err == nil && time.Since(info.ModTime()) < 2*time.Second
			return strings.HasSuffix(path, safefile.TempSuffix) && !inUse
		}))
	}
	return err
}

func removeFiles(folder string, unwanted func(path string) bool) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || entry.IsDir() || !unwanted(path):
			return err
		}
		return safefile.Remove(path)
	})
}
