package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/safefile"
)

var errChanged = errors.New("another program keeps changing it; run the command again")

// apply makes an edit to the file as it is now, since a running agent may have
// rewritten it while the user read the plan.
func apply(planned agent.Edit, commit func(agent.Edit) error) error {
	defer lock(planned.Lock)()
	const attempts = 5
	for attempt := 1; ; attempt++ {
		edits, err := planned.Again()
		if len(edits) == 0 {
			return err
		}
		if err = commit(edits[0]); err == nil {
			return nil
		}
		if !errors.Is(err, errChanged) || attempt == attempts {
			return fmt.Errorf("%s is left as it is: %w", planned.Path, err)
		}
	}
}

// lock takes an agent's lock, which is a folder. One that stays held was left by
// a crash: it is the agent's to clear, and the edit goes ahead without it.
func lock(folder string) (unlock func()) {
	const patience = 2 * time.Second
	for began := time.Now(); folder != "" && time.Since(began) < patience; time.Sleep(20 * time.Millisecond) {
		err := os.Mkdir(folder, safefile.FolderMode)
		if err == nil {
			return func() { _ = os.Remove(folder) } // the agent clears a stale lock
		}
		if !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return func() {}
}

// write saves an edit. A file that is ours and is left empty is removed, unless it is a link.
func write(edit agent.Edit, ours bool) error {
	current, err := safefile.Read(edit.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, edit.Before) {
		return errChanged
	}
	if edit.Whole && len(edit.After) == 0 {
		return removeWhole(edit.Path)
	}
	left := bytes.TrimSpace(edit.After)
	if info, err := os.Lstat(edit.Path); ours && err == nil && info.Mode().IsRegular() && (len(left) == 0 || string(left) == "{}") {
		return os.Remove(edit.Path)
	}
	return safefile.WriteDurably(edit.Path, edit.After, safefile.FileMode)
}

// removeWhole deletes a file of baton's own, and with the last one a folder that was made for them.
func removeWhole(path string) error {
	err := os.Remove(path)
	if folder := filepath.Dir(path); filepath.Base(folder) == "baton" {
		_ = os.Remove(folder) // it may hold more
	}
	return err
}
