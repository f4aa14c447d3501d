package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// slug keeps the letters and digits of any script, and joins them with hyphens.
func slug(name string) string {
	const longest = 80
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		// An emoji's variation selector counts as a mark.
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (!unicode.IsMark(r) || unicode.In(r, unicode.Variation_Selector, unicode.Me))
	})
	joined := strings.Trim(prose.Head(strings.Join(words, "-"), longest), "-")
	// Windows takes these for devices, whatever follows the dot.
	if stem := strings.TrimRight(joined, "0123456789"); slices.Contains([]string{"con", "prn", "aux", "nul"}, joined) || len(joined) == 4 && (stem == "com" || stem == "lpt") {
		return joined + "_"
	}
	return joined
}

// display returns a name that cannot pass for Markdown, or for more than a name.
func display(name string) string {
	const longest = 60
	return prose.Clip(strings.Map(func(r rune) rune {
		if strings.ContainsRune("<>[]()`*“”→:", r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name), longest)
}

const markPrefix = "<!-- baton profile "

// mark ends a file's title, so that a file is known for one person's even if baton's home is lost.
func (s subject) mark() string { return markPrefix + session.Hash(string(s.Audience))[:8] + " -->" }

func (p *profile) kind() string {
	if p.isGroup() {
		return "group"
	}
	return "contact"
}

func (p *profile) title() string {
	if p.isOwner() {
		return "# The Main Session"
	}
	return fmt.Sprintf("# %s %s", cmp.Or(display(p.Name), prose.Capital(p.kind())+" "+display(idOf(p.Audience))), p.mark())
}

// paths returns where a profile's file may go, best first.
func (f folder) paths(p *profile) []string {
	// Any session can read the workspace, so the owner's own page is not there.
	if p.isOwner() {
		return []string{filepath.Join(f.profiles(), p.id()+".md")}
	}
	dir := filepath.Join(p.Workspace, "memory", cmp.Or(slug(channelOf(p.Audience)), "other"), "contacts")
	if p.isGroup() {
		dir = filepath.Join(p.Workspace, "memory", "channels")
	}
	name, id := slug(p.Name), slug(idOf(p.Audience))
	if name == "" {
		name, id = strings.Trim(p.kind()+"-"+id, "-"), slug(channelOf(p.Audience))
	}
	var paths []string
	for _, stem := range []string{name, name + "-" + id, name + "-" + p.id()} {
		paths = append(paths, filepath.Join(dir, stem+".md"))
	}
	return paths
}

func (f folder) claimOf(path string) string { return filepath.Join(f.claims(), session.Hash(path)) }

// isFree reports whether a profile may use a path. It takes up a file that a person began, unless it has one to move there.
func (f folder) isFree(path string, p *profile) bool {
	if holder, _ := os.ReadFile(f.claimOf(path)); len(holder) > 0 {
		return string(holder) == p.id()
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true
	}
	return p.Path == "" && (!strings.Contains(string(data), markPrefix) || strings.Contains(string(data), p.mark()))
}

// choose returns the file that a profile has, or the one that it should get. A dry run gives the claims that it has not written.
func (f folder) choose(p *profile, planned map[string]subject) string {
	paths := slices.DeleteFunc(f.paths(p), func(path string) bool { return cmp.Or(planned[path], p.subject) != p.subject })
	if slices.Contains(paths, p.Path) {
		return p.Path
	} else if i := slices.IndexFunc(paths, func(path string) bool { return f.isFree(path, p) }); i >= 0 {
		return paths[i]
	}
	return paths[len(paths)-1]
}

// settle gives a profile its file, and moves that when the name has changed.
func (f folder) settle(p *profile) error {
	path := f.choose(p, nil)
	if path == p.Path {
		return nil
	}
	if err := safefile.Write(f.claimOf(path), []byte(p.id())); err != nil {
		return err
	}
	if p.Path != "" {
		// It is missing if a person has deleted it, or if it was moved just before a crash.
		if err := os.Rename(p.Path, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := safefile.Remove(f.claimOf(p.Path)); err != nil {
			return err
		}
	}
	p.Path = path
	return nil
}

// An audience is KIND:CHANNEL:ID, unless it is the owner or unknown.
func idOf(audience session.Audience) string      { return partOf(audience, 2) }
func channelOf(audience session.Audience) string { return partOf(audience, 1) }

func partOf(audience session.Audience, i int) string {
	if parts := strings.SplitN(string(audience), ":", 3); len(parts) == 3 {
		return parts[i]
	}
	return ""
}
