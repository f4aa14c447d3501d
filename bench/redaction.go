//go:build unix

package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/redact"
)

// planted counts the planted secrets that are caught. Each miss goes to stderr.
func (b *bench) planted() {
	random := rand.New(rand.NewPCG(rand.Uint64(), 0))
	anywhere := maps.Clone(named)
	maps.Copy(anywhere, nameless)
	var all tally
	for _, group := range []struct {
		title  string
		kinds  []kind
		places map[string]string
	}{{"tokens with a shape of their own", tokens, anywhere}, {"secrets known only by their names", unmarked, named}, {"secrets in a place of their own", settled, nil}} {
		var t tally
		for _, k := range group.kinds {
			for place, surrounding := range group.places {
				t.plant(random, k, place, func(value string) string { return k.within(surrounding, value) })
			}
			if group.places == nil {
				for place, wrap := range wrapped {
					t.plant(random, k, place, wrap)
				}
			}
		}
		b.share(fmt.Sprintf("caught: %d kinds of %s", len(group.kinds), group.title), t)
		all.hit, all.of = all.hit+t.hit, all.of+t.of
	}
	b.share("caught: all", all)
}

type tally struct{ hit, of int }

func (t *tally) count(hit bool) {
	if t.of++; hit {
		t.hit++
	}
}

func (b *bench) share(measure string, t tally) {
	b.row(measure, fmt.Sprintf("%.3f%%", 100*float64(t.hit)/float64(max(1, t.of))), "", fmt.Sprintf("%d of %d", t.hit, t.of))
}

func (t *tally) plant(random *rand.Rand, k kind, place string, put func(string) string) {
	const draws = 20
	missed, example := 0, ""
	for range draws {
		value, parts := k.draw(random)
		left := ingest.Clean(put(value))
		leaks := slices.ContainsFunc(parts, func(part string) bool { return survives(part, left) })
		if t.count(!leaks); leaks {
			missed, example = missed+1, left
		}
	}
	if missed > 0 {
		fmt.Fprintf(os.Stderr, "missed\t%s\t%s\t%d of %d\t%.200q\n", k.name, place, missed, draws, example)
	}
}

// survives reports whether text has seven characters in a row of a part.
func survives(part, text string) bool {
	const telling = 7
	for ; len(part) >= telling; part = part[1:] {
		if strings.Contains(text, part[:telling]) {
			return true
		}
	}
	return false
}

var hashes = regexp.MustCompile(`\b([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{7,128})\b|\b(h1:|sha(256|512)-)[A-Za-z0-9+/]{40,}`)

// damage counts every change as damage, though a transcript may hold real secrets. A text that repeats counts once.
func (b *bench) damage() {
	files, err := ingest.Detect(b.history)
	b.check(err)
	lines, sums := map[string]bool{}, map[string]bool{}
	examine := func(text string) {
		left, kept := redact.Text(text), map[string]bool{}
		for line := range strings.Lines(left) {
			kept[line] = true
		}
		for line := range strings.Lines(text) {
			if trimmed := strings.TrimSpace(line); trimmed != "" {
				lines[trimmed] = lines[trimmed] || !kept[line]
			}
		}
		for _, sum := range hashes.FindAllString(text, -1) {
			if strings.Trim(sum, digits) != "" {
				sums[sum] = sums[sum] || left != text && !strings.Contains(left, sum)
			}
		}
	}
	for _, f := range files {
		b.check(f.Reader.Read(context.Background(), f.Path, nil, func(batch agent.Batch) error {
			for _, part := range batch.Parts {
				for _, e := range part.Events {
					if examine(e.Text); e.Tool != nil {
						for _, arg := range e.Tool.Args {
							examine(arg.Name + ": " + arg.Value)
						}
					}
				}
			}
			return nil
		}))
	}
	for i, changed := range []map[string]bool{lines, sums} {
		var t tally
		for _, text := range slices.Sorted(maps.Keys(changed)) {
			if t.count(changed[text]); changed[text] && i == 0 {
				fmt.Fprintf(os.Stderr, "changed\t%.300q\n", redact.Text(text))
			}
		}
		b.share("changed: distinct "+[]string{"lines of the transcripts", "hashes and UUIDs in them"}[i], t)
	}
}
