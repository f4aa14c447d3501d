package notes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// sheet is a folder that a test plays both baton and a person in.
type sheet struct {
	rapid.TB
	folder
}

func newSheet(t *testing.T) sheet { return sheet{t, folder(t.TempDir())} }

func (s sheet) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// decisions rest each on an event that is named after its first word.
func decisions(texts ...string) (d draft) {
	for _, text := range texts {
		d.byRules = append(d.byRules, session.Item{Section: session.Decided, Text: text, Events: strings.Fields(text)[:1]})
	}
	return d
}

func (s sheet) update(texts ...string) string {
	s.Helper()
	s.check(edit(s.file(), func(b *book) bool {
		b.revise(decisions(texts...), 8000)
		return true
	}))
	return s.read()
}

func (s sheet) read() string {
	data, err := os.ReadFile(s.page())
	s.check(err)
	return string(data)
}

func (s sheet) save(text string) { s.check(os.WriteFile(s.page(), []byte(text), 0o600)) }

func (s sheet) replace(old, by string) { s.save(strings.Replace(s.read(), old, by, 1)) }

func (s sheet) wantDecided(got string, want ...string) {
	s.Helper()
	_, got, _ = strings.Cut(strings.ReplaceAll(got, "\r", ""), "## Decisions Made\n")
	if got, _, _ = strings.Cut(got, "\n\n## "); got != strings.Join(want, "\n") {
		s.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

const (
	queue   = "Queue jobs in Postgres, because it is already deployed."
	backoff = "Backoff is exponential, since customers recover at different speeds."
	parking = "Park failed deliveries for support to replay."
)

func TestAddedChangedAndDeletedLinesOutlastUpdates(t *testing.T) {
	for name, resave := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"CRLF and BOM": func(text string) string { return bom + strings.ReplaceAll(text, "\n", "\r\n") },
		"no stamp":     func(text string) string { return strings.SplitN(text, "\n", 2)[1] },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSheet(t)
			s.update(queue, backoff, parking)
			s.replace("Postgres", "Redis")
			s.replace("- "+backoff+"\n", "Ask Dana about the limits.\n")
			s.save(resave(s.read() + "\n## Mine\n\n```\n## not a heading\n```"))
			for range 3 {
				s.wantDecided(s.update(queue, "Backoff is now exponential, since the customers recover at different speeds.", parking),
					"- Queue jobs in Redis, because it is already deployed.", "Ask Dana about the limits.", "- "+parking)
			}
			if got := s.update(); !strings.HasSuffix(strings.ReplaceAll(got, "\r", ""), "## Mine\n\n```\n## not a heading\n```\n") || strings.Contains(got, parking) ||
				strings.HasPrefix(got, bom) != (name == "CRLF and BOM") || strings.Contains(got, "\r\n") != (name == "CRLF and BOM") {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestStrikingALineHidesNoLaterDecision(t *testing.T) {
	s := newSheet(t)
	s.update(queue)
	s.replace("- "+queue+"\n", "")
	const later = "Instead queue jobs in Redis, because it is already deployed."
	s.wantDecided(s.update(queue, later), "- "+later)
}

func TestAFormattersBulletsAreNoEdit(t *testing.T) {
	s := newSheet(t)
	s.update(queue, backoff)
	s.save(strings.ReplaceAll(s.read(), "\n- ", "\n*   "))
	s.wantDecided(s.update(queue), "*   "+queue)
}

func TestALineStaysWithTheRemarkUnderIt(t *testing.T) {
	s := newSheet(t)
	s.update(queue)
	s.replace(queue+"\n", queue+"\n  - only until March\n")
	s.wantDecided(s.update(queue, backoff), "- "+queue, "  - only until March", "- "+backoff)
	s.wantDecided(s.update(), "- "+queue, "  - only until March")
}

func TestAnEditorThatSavesOverLaterRevisionsStrikesNothing(t *testing.T) {
	s := newSheet(t)
	buffer := s.update(queue)
	s.update(backoff)
	s.update(backoff, parking)
	s.save(strings.Replace(buffer, queue+"\n", queue+"\n- Mine.\n", 1))
	s.wantDecided(s.update(backoff, parking), "- "+backoff, "- "+parking, "- Mine.")
}

func TestASaveAtTheLastMomentIsNotLost(t *testing.T) {
	s := newSheet(t)
	s.update(queue)
	saved := false
	s.check(edit(s.file(), func(b *book) bool {
		if b.revise(decisions(backoff), 8000); !saved {
			s.replace(queue+"\n", queue+"\n- Mine.\n")
			saved = true
		}
		return true
	}))
	s.wantDecided(s.read(), "- "+backoff, "- Mine.")
}

func TestDeletingTheFileBeginsAgain(t *testing.T) {
	s := newSheet(t)
	s.update(queue)
	s.check(os.Remove(s.page()))
	s.wantDecided(s.update(queue), "- "+queue)
}

func TestAFileInUTF16IsLeftAlone(t *testing.T) {
	s := newSheet(t)
	s.save("\xff\xfeh\x00i\x00")
	if _, err := open(s.file()); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestEverySessionHasAFolderOfItsOwnInsideTheHome(t *testing.T) {
	home, seen := config.Home(t.TempDir()), map[string]bool{}
	for _, id := range []string{"", "..", "../../x", "/etc/x", `a\b`, "a/b", "ab", "AB", "NUL", "era", "\x00", strings.Repeat("é", 400), strings.Repeat("x", 400)} {
		f := folderOf(home, session.Key{Agent: "generic", ID: id})
		if name := strings.ToLower(string(f)); filepath.Dir(string(f)) != home.Notes() || seen[name] || safefile.Write(f.page(), nil) != nil {
			t.Errorf("%q: got %s", id, f)
		} else {
			seen[name] = true
		}
	}
}

func TestWhateverTheEditsTheyStayAndTheCapHolds(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		b, size := &book{}, rapid.IntRange(500, 900).Draw(rt, "size")
		var added, deleted []string
		for round := range 6 {
			var texts []string
			for _, n := range rapid.SliceOfN(rapid.IntRange(0, 30), 0, 20).Draw(rt, "lines") {
				texts = append(texts, fmt.Sprintf("Subject%d gets treatment%[1]d for reason%[1]d.", n))
			}
			b.revise(decisions(texts...), size)
			text := b.page.text()
			if slices.ContainsFunc(added, func(l string) bool { return strings.Count(text, l) != 1 }) ||
				slices.ContainsFunc(deleted, func(l string) bool { return strings.Contains(text, l) }) || len(b.page.bytes()) > size {
				rt.Fatalf("added %q, deleted %q, size %d:\n%s", added, deleted, size, text)
			}
			at := rapid.IntRange(1, len(b.page.lines)-1).Draw(rt, "at")
			if l := b.page.lines[at]; b.isOurs(l) && rapid.Bool().Draw(rt, "delete") {
				deleted, b.page.lines = append(deleted, l.raw), slices.Delete(b.page.lines, at, at+1)
			} else {
				added = append(added, fmt.Sprintf("Mine, number %d.", round))
				b.page.lines = slices.Insert(b.page.lines, at, line{raw: added[len(added)-1]})
			}
			b.page, _ = parsePage(b.page.bytes(), sections)
			b.compare()
		}
	})
}
