package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// folder is the monitor's part of baton's home. Its methods are the whole layout.
type folder string

func folderOf(home config.Home) folder { return folder(home.Monitor()) }

func (f folder) path(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}

// progress says how far each session has been dealt with. It holds no text.
func (f folder) progress() string { return f.path("progress.json") }

// sizes remembers the sessions of the agents that are only measured.
func (f folder) sizes() string { return f.path("sizes.json") }
func (f folder) log() string   { return f.path("monitor.log") }

// profiles has what is known of each contact, group and owner, and guides what each conversation is told of that.
func (f folder) profiles() string { return f.path("profiles") }
func (f folder) guides() string   { return f.path("guides") }

// ledgers says which lines of each memory file are baton's, and claims whose file each is.
func (f folder) ledgers() string { return f.path("ledgers") }
func (f folder) claims() string  { return f.path("claims") }

// requests has what the owner has asked for in a chat, for the worker.
func (f folder) requests() string { return f.path("requests") }

// checking runs a check while no other runs. The system frees the lock of a process that dies.
func (f folder) checking(ctx context.Context, check func() error) error {
	const patience = 15 * time.Minute
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	err := f.locked(waiting, "check.lock", check)
	if errors.Is(err, errNoLock) && ctx.Err() == nil {
		return errors.New("another baton monitor is still in the middle of a check")
	}
	return err
}

// writing runs change while no other process writes a profile or a memory file. An erasure
// waits for it in a transaction, so change must neither write to the store nor call a model.
func (f folder) writing(ctx context.Context, change func() error) error {
	return f.locked(ctx, "write.lock", change)
}

var errNoLock = errors.New("the wait for another baton was given up")

func (f folder) locked(ctx context.Context, name string, work func() error) error {
	lock := safefile.LockAt(f.path(name))
	if err := lock.Wait(ctx); err != nil && ctx.Err() != nil {
		return errNoLock
	} else if err != nil {
		return err
	}
	return errors.Join(work(), lock.Close())
}

// readJSON takes a file that is missing or damaged for an empty one. All of them can be made again.
func readJSON[T any](path string) (value T) {
	data, _ := os.ReadFile(path)
	if json.Unmarshal(data, &value) != nil {
		return *new(T)
	}
	return value
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return safefile.Write(path, data)
}

// note adds lines to the log, and sets that aside once it is long.
func (f folder) note(lines string) error {
	const longest = 512 * KB
	if info, err := os.Stat(f.log()); err == nil && info.Size() > longest {
		if err := os.Rename(f.log(), f.log()+".1"); err != nil {
			return err
		}
	}
	return safefile.Append(f.log(), lines)
}
