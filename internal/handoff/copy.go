package handoff

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/cores"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Each branch's handoff is also kept as a plain file. SQLite cannot open a
// store in a read-only home, and a damaged store should not cost the handoff.

// copyBytes leaves room for the line that gives a copy's age.
const copyBytes = MostInjected - session.FenceSize - 128

func copyPath(home config.Home, project, branch string) string {
	return filepath.Join(home.Handoffs(), project, session.Hash(branch)+".md")
}

// SaveCopies brings the plain copies of some places' handoffs up to date. With ahead
// it also composes what the next start there will be told, so that the start need not.
func SaveCopies(ctx context.Context, r store.Reader, home config.Home, places []session.Place, ahead bool) error {
	var latest []session.Place
	listed := map[string]bool{}
	for _, place := range slices.Backward(places) {
		if path := copyPath(home, place.Project, place.Branch); !listed[path] && !place.InChat() {
			listed[path], latest = true, append(latest, place)
		}
	}
	for _, err := range cores.InOrder(latest, func(place session.Place) error { return saveCopy(ctx, r, home, place, ahead) }) {
		if err != nil {
			return err
		}
	}
	return nil
}

func saveCopy(ctx context.Context, r store.Reader, home config.Home, place session.Place, ahead bool) error {
	d, err := deskAt(ctx, r, place)
	if err != nil {
		return err
	}
	branch := place.Branch
	if !d.Project.IsRepo() {
		branch = ""
	}
	d.Home, d.Dir, d.Until = home, place.Root, time.Now().Add(time.Second)
	s, found, err := d.state(ctx, branch, time.Time{}, branchWorks)
	if err != nil {
		return err
	}
	path := copyPath(home, place.Project, branch)
	var text, memories string
	if found {
		text = d.write(s, handoffTitle, Cap).Text
	}
	// A store that is across a network is out of reach often enough for them to be missed.
	if r.Shared() {
		if memories, err = memory.Brief(ctx, r, d.View.Scope, "", text+" "+branch, copyBytes-len(text)); err != nil {
			return err
		}
	}
	if text += memories; text == "" {
		return safefile.Remove(path)
	}
	if err := safefile.Write(path, seal.On(text)); err != nil || !ahead || !found {
		return err
	}
	// The next session starts at the top of the worktree, or where this one was.
	for _, dir := range slices.Compact([]string{place.Root, cmp.Or(place.Dir, place.Root)}) {
		d.Dir, d.Now = dir, time.Now()
		if _, err := d.opening(ctx); err != nil {
			return err
		}
	}
	return nil
}

// FromCopy returns what a new session is told when the store cannot be read.
func FromCopy(home config.Home, p project.Project, now time.Time) Injection {
	path := copyPath(home, p.Key, p.Branch())
	info, err := os.Stat(path)
	if err != nil {
		return Injection{}
	}
	text, sound := readSealed(path)
	if !sound || len(text) > copyBytes {
		return Injection{}
	}
	age := Age(info.ModTime(), now)
	return Injection{
		Context: session.Fence("This copy was saved " + age + ". It was not checked against newer sessions or the repository.\n" + text),
		Notice:  "baton: handed over a copy saved " + age,
	}
}

// Drop takes a session's work out of handoffs, or puts it back.
func Drop(ctx context.Context, tx *store.Tx, home config.Home, s store.Record, dropped bool) error {
	if err := tx.SetDropped(ctx, s, dropped); err != nil {
		return err
	}
	works, err := tx.WorksOf(ctx, store.Everywhere(), s)
	if err != nil {
		return err
	}
	var places []session.Place
	for _, w := range works {
		places = append(places, w.Place)
	}
	return SaveCopies(ctx, tx.Reader, home, places, false)
}
