package solution

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// Library is a folder of docs. Changes to them stay in memory until [Library.Save].
type Library struct {
	Dir  string
	Docs []*Doc
}

// Load reads the docs in a folder, which need not exist. If wanted is set, it picks them by their text.
// It goes on past what cannot be read, and in the end returns those errors.
func Load(dir string, wanted func(text string) bool) (*Library, error) {
	l, root := &Library{Dir: dir}, project.RealPath(dir)
	var unread error
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case path == root && !entry.IsDir():
			return fmt.Errorf("%s is not a folder", dir)
		case path != root && entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type().IsRegular() && filepath.Ext(path) == ".md" && !strings.EqualFold(entry.Name(), "README.md"):
			name, _ := filepath.Rel(root, path) // it is below the root
			err = l.read(name, wanted)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			unread = errors.Join(unread, err)
		}
		return nil
	})
	return l, errors.Join(err, unread)
}

func (l *Library) read(name string, wanted func(text string) bool) error {
	const largest = 1 << 20
	path := filepath.Join(l.Dir, name)
	if info, err := os.Stat(path); err != nil || info.Size() > largest {
		return err
	}
	data, err := os.ReadFile(path)
	if text := string(data); err == nil && (wanted == nil || wanted(text)) {
		d := &Doc{Path: path, Name: filepath.ToSlash(name), saved: text}
		d.set(text)
		l.Docs = append(l.Docs, d)
	}
	return err
}

// Shelve gives a new doc a name that no other file has, and adds it to the library.
func (l *Library) Shelve(d *Doc) {
	stem := string(d.Type) + "/" + d.Date + "-" + Slug(d.Title)
	for n := 1; ; n++ {
		if d.Name = stem + ".md"; n > 1 {
			d.Name = fmt.Sprintf("%s-%d.md", stem, n)
		}
		d.Path = filepath.Join(l.Dir, filepath.FromSlash(d.Name))
		if _, err := os.Lstat(d.Path); err != nil && !slices.ContainsFunc(l.Docs, func(other *Doc) bool { return other.Name == d.Name }) {
			l.Docs = append(l.Docs, d)
			return
		}
	}
}

// Slug returns the words of a title as a part of a file's name that is safe on any system.
func Slug(title string) string {
	const longest = 60
	slug := ""
	isJoint := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, word := range strings.FieldsFunc(strings.ToLower(strings.NewReplacer("'", "", "’", "").Replace(title)), isJoint) {
		if len(slug)+len(word) > longest {
			break
		}
		slug += "-" + word
	}
	if slug == "" {
		return "untitled"
	}
	return slug[1:]
}

// Save writes the docs that are new or changed. One that was edited meanwhile is left as it is, and named in the error.
func (l *Library) Save() (failed error) {
	for _, d := range l.Docs {
		var err error
		switch d.saved {
		case d.Text:
		case "":
			// Unlike baton's own files, these are for whoever may read the project.
			if err = os.MkdirAll(filepath.Dir(d.Path), 0o755); err == nil {
				err = safefile.WriteDurably(d.Path, []byte(d.Text), 0o644)
			}
		default:
			err = safefile.Swap(d.Path, []byte(d.saved), []byte(d.Text))
		}
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", d.Path, err))
		}
	}
	return failed
}

// Unforgotten returns copies of docs to pass on: without those of forgotten sessions, and without forgotten secrets.
func Unforgotten(ctx context.Context, r store.Reader, docs []*Doc) (kept []*Doc, err error) {
	if len(docs) == 0 {
		return nil, nil
	}
	g, err := r.Graveyard(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range docs {
		var tombstones []store.Tombstone
		for _, source := range d.Sources {
			tombstones = append(tombstones, store.SessionTombstone(store.OfSession, source.Key))
		}
		buried, err := r.Buried(ctx, tombstones)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(tombstones, func(t store.Tombstone) bool { return buried[t] }) {
			clean := &Doc{Path: d.Path, Name: d.Name}
			clean.set(g.Secrets.Text(d.Text))
			kept = append(kept, clean)
		}
	}
	return kept, nil
}
