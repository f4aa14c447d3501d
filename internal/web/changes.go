package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// change is what a call does to one file.
type change struct {
	File string `json:"file"`
	// Note says what the lines do not, such as that the file is deleted.
	Note    string `json:"note,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Lines each open with +, - or a space, or with @ where some are passed over.
	Lines []string `json:"lines"`
}

// changesOf returns an edit as diffs, in whichever way its agent spells one. It returns none for a way that it does not know.
func changesOf(e session.Event) (changes []change) {
	if e.Kind != session.Call || e.Tool == nil || e.Tool.Action != session.Edit {
		return nil
	}
	args := e.Tool.Args
	for _, text := range []string{e.Text, valueOf(args, "input", "patch", "patchText")} {
		if _, patch, found := strings.Cut(text, "*** Begin Patch\n"); found {
			return patchChanges(patch)
		}
	}
	// Codex's own record of a patch has an argument for each file: its diff, or all of one that is added or deleted.
	if e.Tool.Name == "apply_patch" && len(args) == len(e.Tool.Files) {
		for _, arg := range args {
			c := change{File: arg.Name, Lines: []string{}}
			if strings.HasPrefix(arg.Value, "@@") {
				c.addDiff(arg.Value)
			} else {
				c.Note = "added or deleted whole"
				c.addAll(" ", arg.Value)
			}
			changes = append(changes, c)
		}
		return changes
	}
	c := change{Lines: []string{}}
	if len(e.Tool.Files) > 0 {
		c.File = e.Tool.Files[0]
	}
	c.addReplacement(args)
	for _, edit := range gjson.Parse(valueOf(args, "edits")).Array() {
		c.addReplacement(jsonl.Args(edit))
	}
	if len(c.Lines) == 0 {
		return nil
	}
	return []change{c}
}

func valueOf(args []session.Arg, names ...string) string {
	if i := slices.IndexFunc(args, func(arg session.Arg) bool { return slices.Contains(names, arg.Name) }); i >= 0 {
		return args[i].Value
	}
	return ""
}

func (c *change) addReplacement(args []session.Arg) {
	before := valueOf(args, "old_string", "oldString", "old_str", "oldText")
	after := valueOf(args, "new_string", "newString", "new_str", "newText", "new_source", "insert_text")
	if whole := valueOf(args, "content", "contents", "file_text"); whole != "" {
		c.Note, after = "written whole", whole
	}
	if valueOf(args, "replace_all", "replaceAll") == "true" {
		c.Note = "wherever it occurs"
	}
	ended := func(text string) []byte {
		if text == "" {
			return nil
		}
		return []byte(strings.TrimSuffix(text, "\n") + "\n")
	}
	// Its line numbers would be those of the excerpt, and not of the file.
	const header = 3
	lines := slices.Collect(strings.Lines(string(diff.Diff("a", ended(before), "b", ended(after)))))
	for _, line := range lines[min(header, len(lines)):] {
		if line[0] == '@' {
			line = "@@"
		}
		c.add(line)
	}
}

// patchChanges reads the format of apply_patch, from after its first line.
func patchChanges(patch string) (changes []change) {
	patch, _, _ = strings.Cut(patch, "\n*** End Patch")
	for line := range strings.Lines(patch) {
		order, isOrder := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		verb, path, _ := strings.Cut(order, ": ")
		switch isOrder = isOrder && line[0] == '*'; {
		case isOrder && path != "" && strings.HasSuffix(verb, " File"):
			changes = append(changes, change{File: path, Note: map[string]string{"Add File": "added", "Delete File": "deleted"}[verb], Lines: []string{}})
		case len(changes) == 0:
		case isOrder && verb == "Move to":
			changes[len(changes)-1].Note = "moved to " + path
		case !isOrder:
			changes[len(changes)-1].add(line)
		}
	}
	return changes
}

func (c *change) addDiff(text string) {
	for line := range strings.Lines(text) {
		c.add(line)
	}
}

func (c *change) addAll(sign, text string) {
	for line := range strings.Lines(text) {
		c.add(sign + line)
	}
}

func (c *change) add(line string) {
	switch line = cmp.Or(strings.TrimRight(line, "\r\n"), " "); {
	case line[0] == '+':
		c.Added++
	case line[0] == '-':
		c.Removed++
	case line[0] == '\\', line == "@@" && len(c.Lines) == 0:
		return // a missing last line break, or a gap before nothing
	case line[0] != '@' && line[0] != ' ':
		line = " " + line
	}
	c.Lines = append(c.Lines, line)
}
