package web

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/session"
)

func edit(name, text string, args ...string) session.Event {
	tool := &session.Tool{Name: name, Action: session.Edit, Files: []string{"cart.py"}}
	for i := 0; i < len(args); i += 2 {
		tool.Args = append(tool.Args, session.Arg{Name: args[i], Value: args[i+1]})
	}
	return session.Event{Kind: session.Call, Text: text, Tool: tool}
}

func TestEachAgentsEditsReadAsDiffs(t *testing.T) {
	const replaced = "cart.py  +1 -1| keep|-old|+new"
	const patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n keep\n-old\n+new\n*** End Patch\n"
	for name, c := range map[string]struct {
		event session.Event
		want  string
	}{
		"Claude Code, Gemini, Cursor, Hermes": {edit("Edit", "", "old_string", "keep\nold", "new_string", "keep\nnew"), replaced},
		"opencode":                            {edit("edit", "", "oldString", "keep\nold\n", "newString", "keep\nnew\n"), replaced},
		"Copilot":                             {edit("edit", "", "old_str", "keep\r\nold", "new_str", "keep\r\nnew"), replaced},
		"pi":                                  {edit("edit", "", "edits", `[{"oldText":"keep\nold","newText":"keep\nnew"}]`), replaced},
		"several edits":                       {edit("MultiEdit", "", "edits", `[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":""}]`), "cart.py  +1 -2|-a|+b|@@|-c"},
		"a file written":                      {edit("Write", "", "content", "one\n\n-two"), "cart.py written whole +3 -0|+one|+|+-two"},
		"Codex's patch":                       {edit("apply_patch", "", "input", patch), replaced},
		"opencode's patch":                    {edit("patch", "", "patchText", patch), replaced},
		"a patch in a shell":                  {edit("shell", "apply_patch <<'EOF'\n"+patch+"EOF\n"), replaced},
		"Codex's record":                      {edit("apply_patch", "", "cart.py", "@@ -1 +1 @@\n-old\n+new\n\\ No newline at end of file\n"), "cart.py  +1 -1|@@ -1 +1 @@|-old|+new"},
		"Codex's record of a whole file":      {edit("apply_patch", "", "cart.py", "- a list\n"), "cart.py added or deleted whole +0 -0| - a list"},
		"several files": {
			edit("apply_patch", "*** Begin Patch\n*** Add File: a\n+*** x\n*** Delete File: b\n*** Update File: c\n*** Move to: d\n@@ def f():\n-y\n*** End of File\n*** End Patch"),
			"a added +1 -0|+*** x\nb deleted +0 -0|\nc moved to d +0 -1|@@ def f():|-y",
		},
		"an unknown way": {edit("Delete", "", "path", "cart.py"), ""},
	} {
		var got []string
		for _, change := range changesOf(c.event) {
			got = append(got, fmt.Sprintf("%s %s +%d -%d|%s", change.File, change.Note, change.Added, change.Removed, strings.Join(change.Lines, "|")))
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADiffAccountsForEveryLineThatCameOrWent(t *testing.T) {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "+c\n", "-d\n", "@@\n", "\\e\n", "\n", "--- a\n"}))
	property.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		balance := map[string]int{}
		for _, line := range before {
			balance[line]++
		}
		for _, line := range after {
			balance[line]--
		}
		for _, c := range changesOf(edit("Edit", "", "old_string", strings.Join(before, ""), "new_string", strings.Join(after, ""))) {
			for _, line := range c.Lines {
				balance[line[1:]+"\n"] += map[byte]int{'+': 1, '-': -1}[line[0]]
			}
		}
		for line, n := range balance {
			if n != 0 {
				t.Fatalf("%q is out by %d", line, n)
			}
		}
	})
}

func TestALongOutputIsClippedUnlessAskedForWhole(t *testing.T) {
	output := session.Event{Kind: session.Result, Text: strings.Repeat("é", mostOutput)}
	if shown := show(output, false); !shown.Clipped || len(shown.Text) > mostOutput || !strings.HasPrefix(output.Text, shown.Text) {
		t.Errorf("clipped is %v, with %d bytes", shown.Clipped, len(shown.Text))
	}
	if shown := show(output, true); shown.Clipped || shown.Text != output.Text {
		t.Error("the whole is clipped")
	}
}

// FuzzChanges checks that however an edit is spelled, its lines have signs and its counts are theirs.
func FuzzChanges(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-old\r\n+new\n\n\\ x\n*** End Patch", "", "")
	f.Add("", "@@ -1 +1 @@\n-a\n+b", `[{"oldText":"a","newText":"b"},1]`)
	f.Fuzz(func(t *testing.T, text, before, after string) {
		for _, e := range []session.Event{
			edit("Edit", text, "old_string", before, "new_string", after), edit("MultiEdit", "", "edits", after), edit("apply_patch", "", "cart.py", before),
		} {
			for _, c := range changesOf(e) {
				signs := map[byte]int{}
				for _, line := range c.Lines {
					signs[line[0]]++
				}
				if signs['+'] != c.Added || signs['-'] != c.Removed || c.Added+c.Removed+signs[' ']+signs['@'] != len(c.Lines) {
					t.Errorf("got %+v", c)
				}
			}
		}
	})
}
