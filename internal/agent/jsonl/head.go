package jsonl

import (
	"io"
	"strings"
)

// Head returns up to limit bytes of a transcript that is not read by lines, decoded as one that is.
func Head(path string, limit int64) (string, error) {
	lines, err := open(path, position{})
	if err != nil {
		return "", err
	}
	defer lines.close()
	data, err := io.ReadAll(io.LimitReader(lines.reader, limit))
	return strings.TrimPrefix(string(data), "\ufeff"), err
}
