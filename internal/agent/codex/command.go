package codex

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/shell"
)

// commandLine reads a command that is a string, or a list such as bash, -lc, SCRIPT.
func commandLine(command gjson.Result) string {
	if !command.IsArray() {
		return command.Str
	}
	var words []string
	for _, word := range command.Array() {
		words = append(words, word.Str)
	}
	if len(words) == 3 && (words[1] == "-lc" || words[1] == "-c" || words[1] == "-Command") {
		return words[2]
	}
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'\"|&;<>()$`") {
			words[i] = shell.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// localPath returns the path in a file: URL, with forward slashes.
func localPath(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	if hasDrive := len(parsed.Path) > 2 && parsed.Path[2] == ':'; hasDrive {
		return parsed.Path[1:]
	}
	return parsed.Path
}
