package why

import (
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

// lineCounts counts lines by their keys.
type lineCounts map[string]int

// keyOf is a line without its spaces, which formatters change.
func keyOf(line string) string { return strings.Join(strings.Fields(line), "") }

// isTelling reports whether a line says enough to be known by, unlike "}" or "return nil".
func isTelling(key string) bool {
	const least = 10
	size := 0
	for _, r := range key {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			size += len(string(r))
		}
	}
	return size >= least
}

func (c lineCounts) add(text string) {
	for line := range strings.Lines(text) {
		c[keyOf(line)]++
	}
}

// change is some text before and after.
type change struct {
	before, after lineCounts
	// whole is set when after is an entire file, and before is not known.
	whole bool
}

func newChange() change { return change{before: lineCounts{}, after: lineCounts{}} }

func (c change) adds(key string) bool    { return c.after[key] > c.before[key] }
func (c change) removes(key string) bool { return c.before[key] > c.after[key] }

// drops reports whether a change leaves a line out, though the file may not have had it.
func (c change) drops(key string) bool { return c.removes(key) || c.whole && !c.adds(key) }

// addHunk takes a line of a diff.
func (c change) addHunk(line string) {
	if line[0] == ' ' || line[0] == '-' {
		c.before[keyOf(line[1:])]++
	}
	if line[0] == ' ' || line[0] == '+' {
		c.after[keyOf(line[1:])]++
	}
}

// fileChange is what a commit did to a file.
type fileChange struct {
	change
	// paths are its names before and after.
	paths []string
}

func readDiff(diff string) (files []fileChange) {
	inHunk := false
	for line := range strings.Lines(diff) {
		if header, ok := strings.CutPrefix(line, "diff --git "); ok {
			files, inHunk = append(files, fileChange{change: newChange()}), false
			// Unless it is a rename, the header has one name twice.
			if _, same, ok := strings.Cut(unquote(header[len(header)/2:]), "b/"); ok && strings.Contains(unquote(header[:len(header)/2]), same) {
				files[len(files)-1].paths = []string{same}
			}
			continue
		}
		if len(files) == 0 {
			continue
		}
		switch f := &files[len(files)-1]; {
		case inHunk:
			f.addHunk(line)
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case strings.HasPrefix(line, "rename "):
			_, renamed, _ := strings.Cut(line[len("rename "):], " ")
			f.paths = append(f.paths, unquote(renamed))
		}
	}
	return files
}

// unquote undoes git's quoting of an unusual path.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

// changeOf returns what an edit did to its file, as far as its call shows.
func changeOf(e *digest.Edit) change {
	c := newChange()
	if e.Call.Tool.Action == session.Run {
		for _, command := range shell.Parse(e.Call.Text) {
			if strings.Contains(command.String()+strings.Join(command.Writes, " "), path.Base(e.File)) {
				c.after.add(command.Input)
			}
		}
		return c
	}
	c.read("", e.Call.Text, e.File)
	for _, arg := range e.Call.Tool.Args {
		c.read(arg.Name, arg.Value, e.File)
	}
	return c
}

// read takes an argument of a tool that edits file. Agents name these much alike.
func (c *change) read(name, value, file string) {
	lower := strings.ToLower(name)
	switch {
	case strings.HasPrefix(lower, "old"):
		c.before.add(value)
	case strings.HasPrefix(lower, "new"):
		c.after.add(value)
	case lower == "edits":
		for _, edit := range gjson.Parse(value).Array() {
			for key, text := range edit.Map() {
				c.read(key, text.Str, file)
			}
		}
	case isSameFile(name, file) && (strings.HasPrefix(value, "@@") || strings.HasPrefix(value, "--- ")):
		for line := range strings.Lines(value) {
			c.addHunk(line)
		}
	case lower == "content", lower == "contents", lower == "file_text", isSameFile(name, file):
		c.after.add(value)
		c.whole = true
	case strings.Contains(value, "*** Begin Patch"):
		c.readPatch(value, file)
	}
}

// readPatch takes one file's part of the patch format that Codex uses.
func (c *change) readPatch(patch, file string) {
	ours := false
	for line := range strings.Lines(patch) {
		if !strings.HasPrefix(line, "*** ") {
			if ours {
				c.addHunk(line)
			}
		} else if verb, named, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
			ours = isSameFile(named, file) || ours && verb == "*** Move to"
		}
	}
}

// isSameFile compares a path as a call spelled it with one from the top of the worktree.
func isSameFile(spelled, file string) bool {
	spelled = path.Clean("/" + strings.ReplaceAll(spelled, `\`, "/"))
	return strings.HasSuffix(spelled, path.Clean("/"+file)) || strings.HasSuffix("/"+file, spelled)
}
