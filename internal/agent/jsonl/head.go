package jsonl

import (
	"fmt"
	"io"
	"os"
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

// Whole is like [Head] for all of the file.
func Whole(path string) (string, error) {
	tooLarge := fmt.Errorf("%s is larger than %d MB, the most for a transcript that is one document", path, longestDocument>>20)
	if info, err := os.Stat(path); err == nil && info.Size() > longestDocument {
		return "", tooLarge
	}
	text, err := Head(path, longestDocument+1)
	if len(text) > longestDocument {
		return "", tooLarge
	}
	return text, err
}
