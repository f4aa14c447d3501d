package notes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// File is a Markdown file that baton shares with a person: what they add, change or delete stays so.
// Its callers keep each other from writing it at once.
type File struct {
	// Ledger is where baton records which lines are its own. It holds no text.
	Path, Ledger string
	// Title is the first line of a new file. It takes the place of a line that reads OldTitle.
	Title, OldTitle string
	// Sections are the headings that baton may use.
	Sections []session.Section
}

// Revise puts what change makes of baton's lines in their place, the highest ranks first for as long as
// they fit in room bytes. It returns those that are then in the file, and writes nothing that is there already.
func (f File) Revise(room int, change func(ours []session.Item) []session.Item) (kept []session.Item, err error) {
	if err := RemoveLeftovers(f.Path); err != nil {
		return nil, err
	}
	err = edit(f, func(b *book) bool {
		before, items := b.page.text(), change(b.items())
		if b.page.isBlank() {
			if len(items) == 0 {
				return false
			}
			b.page = page{lines: []line{{raw: f.Title}}}
		}
		if i := slices.IndexFunc(b.page.lines, func(l line) bool { return l.raw == f.OldTitle }); i >= 0 && f.OldTitle != "" {
			b.page.lines[i].raw = f.Title
		}
		size := room + len(b.page.bytes())
		for _, item := range b.items() {
			size -= len(lineOf(item).raw + "\n")
		}
		b.revise(draft{revision: revision{Time: time.Now().UTC()}, byRules: items}, size)
		kept = b.items()
		return b.page.text() != before
	})
	return kept, err
}

// Scrub takes out the lines that holds picks, whoever wrote them.
func (f File) Scrub(holds func(line string) bool) error {
	if err := RemoveLeftovers(f.Path); err != nil {
		return err
	}
	return edit(f, func(b *book) bool {
		before := len(b.page.lines)
		b.page.lines = slices.DeleteFunc(b.page.lines, func(l line) bool { return holds(l.raw) })
		return len(b.page.lines) < before
	})
}

// Read returns the file without baton's stamp, and whether it has more than headings.
func (f File) Read() (text string, written bool, err error) {
	b, err := open(f)
	if err != nil {
		return "", false, err
	}
	return b.page.text(), slices.ContainsFunc(b.page.lines, func(l line) bool { return !l.heading && l.text() != "" && l.raw != f.Title }), nil
}

// Remove deletes the file and its ledger.
func (f File) Remove() error {
	if err := RemoveLeftovers(f.Path); err != nil {
		return err
	}
	if err := safefile.Remove(f.Path); err != nil {
		return err
	}
	return safefile.Remove(f.Ledger)
}

// RemoveLeftovers deletes what a write that was killed has left beside a file.
func RemoveLeftovers(path string) error {
	entries, _ := os.ReadDir(filepath.Dir(path)) // there may be no folder yet
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, filepath.Base(path)+".") && strings.HasSuffix(name, safefile.TempSuffix) {
			if err := safefile.Remove(filepath.Join(filepath.Dir(path), name)); err != nil {
				return err
			}
		}
	}
	return nil
}
