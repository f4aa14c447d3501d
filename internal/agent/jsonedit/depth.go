package jsonedit

import "bytes"

// deepest bounds the parser's recursion, and the editor's.
const deepest = 1000

// tooDeepAt returns the offset of the bracket that opens a level too many, or -1.
func tooDeepAt(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '/':
			if bytes.HasPrefix(data[i:], []byte("//")) || bytes.HasPrefix(data[i:], []byte("/*")) {
				comment, _ := nextToken(data[i:])
				i += len(comment) - 1
			}
		case '{', '[':
			if depth++; depth > deepest {
				return i
			}
		case '}', ']':
			depth--
		}
	}
	return -1
}
