package agent

import (
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
)

var absolutePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b[A-Za-z]:(?:\\\\[^\\"'<>|:*?]+)+|/[^\\"'<>|:*?\n]+`)
})

// MentionedFolder returns a folder for which matches holds, from the paths near the start of a
// transcript, or "". It is for agents that record only a hash or a slug of their folder.
func MentionedFolder(transcript string, matches func(dir string) bool) string {
	const enough, longestPath = 256 << 10, 512
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, enough)) // what was read is searched
	tried := map[string]bool{}
	for _, found := range absolutePath().FindAllString(string(start), -1) {
		// A path may have spaces, or be followed by words.
		path := strings.ReplaceAll(found[:min(len(found), longestPath)], `\\`, `\`) + "/"
		for end, char := range path {
			if dir := path[:end]; end > 0 && strings.ContainsRune("/\\ `", char) && !tried[dir] {
				if tried[dir] = true; matches(dir) {
					return dir
				}
			}
		}
	}
	return ""
}
