package why

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/session"
)

// FuzzDiff takes its input as git's output, as an edit's argument, and as a new file, whose lines must be found whatever they look like.
func FuzzDiff(f *testing.F) {
	f.Add("diff --git a/a.go b/b.go\nrename from a.go\nrename to \"b\\303.go\"\n@@ -1 +1 @@\n-old\n+new\n", "content")
	f.Add("*** Begin Patch\n*** Update File: a.go\n@@\n-old\n+new\n*** Move to: b.go\n", "input")
	f.Add(`[{"old_string":"a","new_string":"b"}]`, "edits")
	f.Fuzz(func(t *testing.T, text, name string) {
		if files := readDiff(text); len(files) > strings.Count(text, "diff --git ") {
			t.Errorf("got %d files", len(files))
		}
		changeOf(&digest.Edit{File: "a.go", Call: session.Event{Tool: &session.Tool{Args: []session.Arg{{Name: name, Value: text}}}}})
		files := readDiff("diff --git a/a.go b/a.go\n@@ -0,0 +1 @@\n+" + strings.ReplaceAll(text, "\n", "\n+"))
		for line := range strings.Lines(text) {
			if len(files) != 1 || !files[0].adds(keyOf(line)) {
				t.Errorf("%q is not among %+v", line, files)
			}
		}
	})
}
