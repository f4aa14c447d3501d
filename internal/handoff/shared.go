package handoff

import (
	"fmt"
	"slices"
	"strings"
)

// SharedFile is a file that several lines of work touch.
type SharedFile struct {
	File string `json:"file"`
	// By names them: a branch, or on a trunk the branch and a session.
	By []string `json:"by"`
}

// touches gathers which lines of work touch each file.
type touches struct {
	files []string
	by    map[string][]string
}

func (t *touches) add(line string, files []string) {
	if t.by == nil {
		t.by = map[string][]string{}
	}
	for _, file := range files {
		if t.by[file] == nil {
			t.files = append(t.files, file)
		}
		if !slices.Contains(t.by[file], line) {
			t.by[file] = append(t.by[file], line)
		}
	}
}

func (t *touches) shared() []SharedFile {
	shared := []SharedFile{}
	for _, file := range t.files {
		if len(t.by[file]) > 1 {
			shared = append(shared, SharedFile{File: file, By: t.by[file]})
		}
	}
	return shared
}

// sharedText gives a line to each set of lines of work that have files in common, as far as room holds.
func sharedText(shared []SharedFile, room Size) string {
	const mostNamed = 4
	if len(shared) == 0 {
		return ""
	}
	var sets []string
	files := map[string][]string{}
	for _, f := range shared {
		set := oneLine(strings.Join(f.By[:min(mostNamed, len(f.By))], ", "))
		if len(f.By) > mostNamed {
			set += fmt.Sprintf(" and %d more", len(f.By)-mostNamed)
		}
		if files[set] == nil {
			sets = append(sets, set)
		}
		files[set] = append(files[set], f.File)
	}
	text, left := "## Files in Common\n", len(shared)
	for _, set := range sets {
		line, more := "- "+set+": "+fileList(files[set])+"\n", fmt.Sprintf("- %s not shown\n", Count(left, "file"))
		if !room.holds(text + line + more) {
			return text + more
		}
		text, left = text+line, left-len(files[set])
	}
	return text
}

// union returns the strings of a and then of b, each once.
func union(a, b []string) []string {
	all, seen := []string{}, map[string]bool{}
	for _, s := range slices.Concat(a, b) {
		if !seen[s] {
			all, seen[s] = append(all, s), true
		}
	}
	return all
}
