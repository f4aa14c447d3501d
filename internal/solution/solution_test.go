package solution_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/solution"
)

func TestAnyTitleGivesValidYAMLAndAPathInTheLibrary(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`"`, "'", ": ", "/", `\`, "..", "#", "---", "checksum: unsealed", "status: generated", "no", "é", "語", "[", " ", "word"})
	property.Check(t, func(t *rapid.T) {
		title := "x" + strings.Join(rapid.SliceOf(pieces).Draw(t, "title"), "")
		d := solution.New(solution.Front{Title: title, Date: "2026-01-02", Type: solution.BugFix, Status: solution.Generated}, "Body.\n")
		(&solution.Library{Dir: "library"}).Shelve(d)
		var front struct{ Title string }
		head, _, _ := strings.Cut(d.Text, "\n---\n")
		if err := yaml.Unmarshal([]byte(head), &front); err != nil || front.Title != title || !d.Untouched() || !d.IsGenerated() {
			t.Fatalf("%v, from:\n%s", err, d.Text)
		}
		if filepath.Dir(d.Path) != filepath.Join("library", "bug-fix") || strings.ContainsAny(filepath.Base(d.Path), `"':\#[ `) {
			t.Fatalf("the path is %s", d.Path)
		}
	})
}

func load(t *testing.T, text string) *solution.Library {
	t.Helper()
	dir := t.TempDir()
	agenttest.Write(t, filepath.Join(dir, "doc.md"), text)
	l, err := solution.Load(dir, nil)
	if err != nil || len(l.Docs) != 1 {
		t.Fatalf("got %d docs, %v", len(l.Docs), err)
	}
	return l
}

func TestAddingKeepsWhatWasThere(t *testing.T) {
	for before, want := range map[string]string{
		"# T":                              "# T\n\n## Related\n\n- new\n",
		"\ufeff# T\r\n":                    "\ufeff# T\r\n\r\n## Related\r\n\r\n- new\r\n",
		"## Related Issues\n- a\n\n## Z\n": "## Related Issues\n- a\n- new\n\n## Z\n",
		"x\n\n## References\n- r\n":        "x\n\n## Related\n\n- new\n\n## References\n- r\n",
		"```\n## Related\n```\n":           "```\n## Related\n```\n\n## Related\n\n- new\n",
		"---\n: [broken\n---\n# T\n":       "---\n: [broken\n---\n# T\n\n## Related\n\n- new\n",
	} {
		d := load(t, before).Docs[0]
		if d.Add(solution.Related, "- new"); d.Text != want {
			t.Errorf("%q became %q, want %q", before, d.Text, want)
		}
	}
}

func TestOnlyAPersonsChangeCountsAsAnEdit(t *testing.T) {
	d := solution.New(solution.Front{Title: "T", Status: solution.Generated}, "Body.\n")
	if d.Add(solution.Related, "- link"); !load(t, strings.ReplaceAll(d.Text, "\n", "\r\n")).Docs[0].Untouched() {
		t.Error("a link, or a checkout with other line ends, counts as an edit")
	}
	edited := load(t, strings.Replace(d.Text, "Body", "Mine", 1)).Docs[0]
	if edited.Add(solution.Related, "- another"); edited.Untouched() {
		t.Error("adding a link hid an edit")
	}
}

func TestADocThatIsEditedDuringARunIsLeftAlone(t *testing.T) {
	l := load(t, "# T\n")
	l.Docs[0].Add(solution.Related, "- link")
	agenttest.Write(t, l.Docs[0].Path, "# Mine\n")
	err := l.Save()
	if data, _ := os.ReadFile(l.Docs[0].Path); !errors.Is(err, safefile.ErrChanged) || string(data) != "# Mine\n" {
		t.Errorf("got %v and %q", err, data)
	}
}
