package jsonl

import (
	"slices"
	"strings"
)

// padding is what may surround a record: white space, a byte order mark, and
// the NULs that a crash leaves where a write never landed.
const padding = " \t\r\n\x00\ufeff"

// salvage returns the whole records on a line, and whether they are all that it
// holds. Writers that crash or race leave records joined, and torn ones before
// whole ones, so it takes what it can from the front and then from the back.
func salvage(line string) (records []string, intact bool) {
	line = strings.Trim(line, padding)
	if IsRecord(line) {
		return []string{line}, true
	}
	for line != "" {
		n := objectLength(line, forwards)
		if !IsRecord(line[:n]) {
			break
		}
		records = append(records, line[:n])
		line = strings.TrimLeft(line[n:], padding)
	}
	var last []string
	for line != "" {
		start := len(line) - objectLength(line, backwards)
		if !IsRecord(line[start:]) {
			break
		}
		last = append(last, line[start:])
		line = strings.TrimRight(line[:start], padding)
	}
	slices.Reverse(last)
	return append(records, last...), line == ""
}

type direction int

const (
	forwards  direction = 1
	backwards direction = -1
)

// objectLength returns the length of the balanced stretch at one end of text,
// or 0 if there is none.
func objectLength(text string, dir direction) int {
	depth, quoted := 0, false
	for n := range len(text) {
		i := n
		if dir == backwards {
			i = len(text) - 1 - n
		}
		switch c := text[i]; {
		case c == '"' && !escaped(text, i):
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth += int(dir)
		case c == '}' || c == ']':
			depth -= int(dir)
		}
		if depth > maxDepth {
			return 0
		} else if depth <= 0 {
			return n + 1
		}
	}
	return 0
}

func escaped(text string, i int) bool {
	odd := false
	for ; i > 0 && text[i-1] == '\\'; i-- {
		odd = !odd
	}
	return odd
}
