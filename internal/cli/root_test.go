package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestEachCommandHasAnExampleWithFlagsThatItTakes(t *testing.T) {
	root := new(app).root()
	commands := slices.Clone(root.Commands())
	for _, cmd := range root.Commands() {
		if cmd.Name() != "completion" {
			commands = append(commands, cmd.Commands()...)
		}
	}
	for _, cmd := range commands {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			_, call, _ := strings.Cut(line, "baton ")
			words := strings.Fields(call)
			if end := slices.IndexFunc(words, func(word string) bool { return word == "--" || word == "#" || word == "|" }); end >= 0 {
				words = words[:end]
			}
			called, _, _ := root.Find(words)
			for _, word := range words {
				if name, isFlag := strings.CutPrefix(word, "--"); isFlag && called.Flag(strings.Split(name, "=")[0]) == nil {
					t.Errorf("%s has no %s, which is in its example", called.CommandPath(), word)
				}
			}
		}
	}
}

func TestTheManPageKeepsTextFromBeingReadAsRequests(t *testing.T) {
	root := new(app).root()
	root.Long = ".so /etc/passwd\n'br\nA \\n and a --flag."
	page := manPage(root)
	for _, want := range []string{`\&.so /etc/passwd`, `\&\(aqbr`, `A \en and a \-\-flag.`, ".SH EVERY DAY", "baton consult decide", `\-\-sessions`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
