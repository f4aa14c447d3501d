package notes

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// Erasure says what is to go from the notes.
type Erasure struct {
	// Sessions lose their notes altogether.
	Sessions []session.Key
	// Changed sessions lose baton's lines, which the next update writes anew.
	Changed []session.Key
	// Holds, if set, picks lines to take out of any session's notes, whoever wrote them.
	Holds func(line string) bool
}

// eraPath names a file that changes with each erasure. An update that began in another era is void.
func eraPath(home config.Home) string { return filepath.Join(home.Notes(), "era") }

// Erase carries out an erasure. Call it once the store no longer has the text.
// It does not wait for updates that are under way, and none of them will be saved.
func Erase(ctx context.Context, home config.Home, e Erasure) error {
	return writing(ctx, home, func() error {
		if err := safefile.Write(eraPath(home), []byte(rand.Text())); err != nil {
			return err
		}
		entries, err := os.ReadDir(home.Notes())
		gone, changed := foldersOf(home, e.Sessions), foldersOf(home, e.Changed)
		for _, entry := range entries {
			switch f := folder(filepath.Join(home.Notes(), entry.Name())); {
			case gone[f]:
				err = errors.Join(err, f.removeFiles(func(string) bool { return true }))
				_ = os.RemoveAll(string(f)) // only the lock is left, which Windows keeps while it is held
			case entry.IsDir():
				err = errors.Join(err, f.scrub(changed[f], e.Holds))
			}
		}
		return err
	})
}

func foldersOf(home config.Home, keys []session.Key) map[folder]bool {
	folders := map[folder]bool{}
	for _, key := range keys {
		folders[folderOf(home, key)] = true
	}
	return folders
}

// scrub takes out the lines that holds picks, and with all set every line of baton's.
func (f folder) scrub(all bool, holds func(string) bool) error {
	if holds == nil {
		holds = func(string) bool { return false }
	}
	// An editor's backup, or a write that crashed, has the text too.
	strays := f.removeFiles(func(path string) bool {
		if path == f.page() || path == f.ledger() {
			return false
		}
		data, err := os.ReadFile(path)
		return all || err != nil || slices.ContainsFunc(strings.Split(string(data), "\n"), holds)
	})
	return errors.Join(strays, edit(f.file(), func(b *book) bool {
		before := len(b.page.lines)
		b.page.lines = slices.DeleteFunc(b.page.lines, func(l line) bool { return all && b.isOurs(l) || holds(l.raw) })
		if all {
			b.revise(draft{}, 0)
		}
		return before > 0 && (all || len(b.page.lines) < before)
	}))
}

func (f folder) removeFiles(unwanted func(path string) bool) error {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		if path := filepath.Join(string(f), entry.Name()); path != f.lock() && unwanted(path) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
