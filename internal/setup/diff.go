package setup

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/agent"
)

const (
	// longestLine is the longest changed line that is shown whole.
	longestLine = 400
	// mostLines is the most that are shown of a file of baton's own, lest a plugin bury the edits to the user's.
	mostLines = 20
)

// Diff shows the lines that an edit removes and adds.
func Diff(edit agent.Edit) string {
	// An edit is small, but its file may have megabytes, and even have them on one line.
	old, updated := trimCommon(lines(edit.Before), lines(edit.After))
	if edit.Whole && len(old)+len(updated) > mostLines {
		if len(edit.After) == 0 {
			return "  - baton's plugin, the whole file\n"
		}
		return fmt.Sprintf("  + baton's plugin, the whole file (%d lines)\n", len(lines(edit.After)))
	}
	if len(old) == 1 && len(updated) == 1 && len(old[0]) > longestLine {
		removed, added := trimCommon([]rune(old[0]), []rune(updated[0]))
		return excerpt("-", removed) + excerpt("+", added)
	}
	return diffLines(old, updated)
}

func trimCommon[T comparable](a, b []T) ([]T, []T) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

func excerpt(sign string, text []rune) string {
	if len(text) == 0 {
		return ""
	}
	return "  " + sign + " …" + string(text) + "…\n"
}

func diffLines(old, updated []string) string {
	// common[i][j] is the length of the longest common subsequence of old[i:] and updated[j:].
	common := make([][]int32, len(old)+1)
	for i := len(old); i >= 0; i-- {
		common[i] = make([]int32, len(updated)+1)
		for j := len(updated) - 1; j >= 0 && i < len(old); j-- {
			if common[i][j] = max(common[i+1][j], common[i][j+1]); old[i] == updated[j] {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	var out strings.Builder
	var removed, added []string
	flush := func() {
		for _, line := range folded(removed) {
			out.WriteString("  - " + line + "\n")
		}
		for _, line := range folded(added) {
			out.WriteString("  + " + line + "\n")
		}
		removed, added = nil, nil
	}
	for i, j := 0, 0; i < len(old) || j < len(updated); {
		switch {
		case i < len(old) && j < len(updated) && old[i] == updated[j]:
			flush()
			i, j = i+1, j+1
		case j == len(updated) || i < len(old) && common[i+1][j] >= common[i][j+1]:
			removed, i = append(removed, old[i]), i+1
		default:
			added, j = append(added, updated[j]), j+1
		}
	}
	flush()
	return out.String()
}

// folded puts each object or list that fits on one line, so that a hook takes one and not a dozen.
func folded(lines []string) (short []string) {
	for len(lines) > 0 {
		line, n := firstValue(lines)
		short, lines = append(short, line), lines[n:]
	}
	return short
}

// firstValue joins the n lines of the object or list that lines start with. Anything else is one line.
func firstValue(lines []string) (joined string, n int) {
	opens := func(line string) bool { return strings.HasSuffix(line, "{") || strings.HasSuffix(line, "[") }
	joined = lines[0]
	for depth, n := 1, 1; opens(lines[0]) && n < len(lines) && len(joined) < longestLine; n++ {
		line := strings.TrimSpace(lines[n])
		if strings.HasPrefix(line, "}") || strings.HasPrefix(line, "]") {
			depth--
		} else if !opens(joined) {
			joined += ", "
		}
		if joined += line; opens(line) {
			depth++
		}
		if depth == 0 {
			return joined, n + 1
		}
	}
	return lines[0], 1
}

// lines ignores a comma at the end of each, which appending to a list adds to the line before.
func lines(text []byte) []string {
	var all []string
	for line := range strings.Lines(string(text)) {
		all = append(all, strings.TrimRight(line, ",\r\n"))
	}
	return all
}
