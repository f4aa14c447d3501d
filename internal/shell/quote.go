package shell

import "strings"

// Quote spells a word so that a POSIX shell reads it back as it is.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
