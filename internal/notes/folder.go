package notes

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// folder holds one session's files.
type folder string

// folderOf starts with the plain characters of the id, for people. The hash makes it unique on any file system.
func folderOf(home config.Home, key session.Key) folder {
	plain := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' || r == '_' {
			return r
		}
		return -1
	}, key.ID)
	name := plain[:min(len(plain), 40)] + "-" + session.Hash(key.Agent, key.Source, key.ID)
	return folder(filepath.Join(home.Notes(), strings.TrimLeft(name, "-")))
}

func (f folder) page() string   { return filepath.Join(string(f), "notes.md") }
func (f folder) ledger() string { return filepath.Join(string(f), "ledger.json") }

func (f folder) file() File { return File{Path: f.page(), Ledger: f.ledger(), Sections: sections} }

// lock is held for the whole of an update. The system releases it when a process dies.
func (f folder) lock() string { return filepath.Join(string(f), "update.lock") }

// Running reports whether a session's notes are being updated.
func Running(home config.Home, key session.Key) bool {
	return safefile.IsLocked(folderOf(home, key).lock())
}

// writing runs change while no other process writes any notes. It must not call a model.
func writing(ctx context.Context, home config.Home, change func() error) error {
	return safefile.Locked(ctx, filepath.Join(home.Notes(), "write.lock"), change)
}

// edit applies change to a folder's book and saves it, and does so again if a person saved in between.
func edit(f File, change func(*book) (changed bool)) error {
	const mostAttempts = 8
	for attempt := 1; ; attempt++ {
		b, err := open(f)
		if err != nil || !change(b) {
			return err
		}
		if err := b.save(); !errors.Is(err, safefile.ErrChanged) || attempt == mostAttempts {
			return err
		}
	}
}
