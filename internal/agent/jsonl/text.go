package jsonl

import (
	"slices"
	"strings"
)

// These read the conventions that several agents have within the text of a message.

// StartsWith reports whether text has any of the prefixes.
func StartsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Between returns the text inside the first <tag>…</tag>.
func Between(text, tag string) (string, bool) {
	_, rest, opened := strings.Cut(text, "<"+tag+">")
	inside, _, closed := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inside), opened && closed
}

// Without removes every <tag>…</tag> of the given tags from text.
func Without(text string, tags ...string) string {
	for _, tag := range tags {
		var kept strings.Builder
		for {
			before, rest, _ := strings.Cut(text, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !closed {
				break
			}
			kept.WriteString(before)
			text = after
		}
		text = kept.String() + text
	}
	return strings.TrimSpace(text)
}

// PatchedFiles returns the files that the input of an apply_patch tool names.
func PatchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		for _, marker := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(line, marker); ok {
				files = append(files, strings.TrimSpace(path))
			}
		}
	}
	return files
}
