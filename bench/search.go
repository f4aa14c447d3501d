//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// questions have ten words each, most of them common in a history of coding.
var questions = []string{
	"why did we batch ref updates when pushing large repos",
	"what was the error when the lint check failed again",
	"how does the session cleanup decide which branches are orphaned",
	"which tests cover the fetch path after the library migration",
	"where do we set the timeout for the telemetry client",
}

// searching needs planted.tsv in the history: a rare word, where it is, and its session, on each line.
func (b *bench) searching() {
	list, err := os.ReadFile(filepath.Join(b.history, "planted.tsv"))
	b.check(err)
	var words []string
	first := 0
	for line := range strings.Lines(string(list)) {
		fields := strings.Fields(line)
		words = append(words, fields[0])
		if gjson.Get(b.run("", b.baton, "search", "--all", "--json", fields[0]).output, "hits.0.session").Str == fields[2] {
			first++
		}
	}
	if b.err != nil {
		return
	}
	b.row("planted words that find their session first", fmt.Sprintf("%d of %d", first, len(words)), "all", "")
	round := 0
	took := b.medians(rounds, b.emptyProgram,
		func() time.Duration { return b.run("", b.baton, "search", "--all", words[round*7%len(words)]).wall },
		func() time.Duration {
			round++
			return b.run("", b.baton, "search", "--all", questions[round%len(questions)]).wall
		})
	b.ratio("search for a rare word, to an empty Go program", took[1], took[0], "8x")
	b.ratio("search with a ten-word question, likewise", took[2], took[0], "15x")
}
