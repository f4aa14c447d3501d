//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// sized is one of two histories that are compared.
type sized struct {
	*bench
	bytes         int64
	imports, zips []cost
	// planted holds the fields of each line of planted.tsv.
	planted        [][]string
	working, fresh *live
	round          int
}

// scaling compares a larger history with the bench's own.
func (b *bench) scaling(larger string) {
	small, large := b.sized(b.history, "small"), b.sized(larger, "large")
	if b.err != nil {
		return
	}
	// An import's time moves by a fifth from run to run, so one of each would say little.
	for range 3 {
		small.importAnew()
		large.importAnew()
	}
	small.working.endTurn()
	large.working.endTurn()
	growth := float64(large.bytes) / float64(small.bytes)
	b.row("size of the larger history, to the smaller", fmt.Sprintf("%.2fx", growth), "", fmt.Sprintf("%d MB / %d MB", large.bytes/1e6, small.bytes/1e6))
	first, grown := small.usualImport(), large.usualImport()
	b.ratio("first import, likewise", grown.wall, first.wall, fmt.Sprintf("%.2fx", growth))
	// What is linear for certain shows how much of the rest is the machine's.
	b.ratio("  gzip -1 of the same files", median(large.zips, wallOf), median(small.zips, wallOf), "")
	b.ratio("  the import's CPU time", grown.cpu, first.cpu, fmt.Sprintf("%.2fx", growth))
	b.row("  its peak memory", fmt.Sprintf("%.2fx", float64(grown.peakBytes)/float64(first.peakBytes)), "1x",
		fmt.Sprintf("%d MB / %d MB", grown.peakBytes/1e6, first.peakBytes/1e6))
	for _, m := range []struct {
		name, target string
		rounds       int
		measure      func(*sized) time.Duration
	}{
		{"import with nothing new", "", 5, func(h *sized) time.Duration { return h.run("", h.baton, "import").wall }},
		{"prompt hook", "1x", rounds / 2, func(h *sized) time.Duration { return h.working.timed("UserPromptSubmit") }},
		{"end-of-turn hook", "1x", rounds / 2, func(h *sized) time.Duration { return h.working.endTurn() }},
		{"start hook", "1x", rounds / 2, func(h *sized) time.Duration { return h.fresh.timed("SessionStart") }},
		{"search for a rare word", "2x", rounds, func(h *sized) time.Duration { return h.search(h.nextPlanted()[0]) }},
		{"search with a ten-word question", "4x", rounds, func(h *sized) time.Duration { return h.search(questions[h.round%len(questions)]) }},
		// The first erasure in a store clears what SQLite has left in its pages, and so is the slowest.
		{"first forget of a session", "", 1, (*sized).forget},
		{"a later one", "", 3, (*sized).forget},
	} {
		in := func(h *sized) func() time.Duration {
			return func() time.Duration {
				h.round++
				return m.measure(h)
			}
		}
		took := b.medians(m.rounds, in(small), in(large))
		b.check(small.err)
		b.check(large.err)
		b.ratio(m.name+", likewise", took[1], took[0], m.target)
	}
}

// sized gives a history a store of its own.
func (b *bench) sized(history, name string) *sized {
	own := *b
	own.history, own.scratch = history, filepath.Join(b.scratch, name)
	own.prepare()
	h := &sized{bench: &own, bytes: own.sizeOf(own.transcripts()...), working: &live{bench: &own, id: "working"}, fresh: &live{bench: &own, id: "starting"}}
	list, err := os.ReadFile(filepath.Join(history, "planted.tsv"))
	for line := range strings.Lines(string(list)) {
		h.planted = append(h.planted, strings.Fields(line))
	}
	b.check(err)
	b.check(own.err)
	return h
}

func (h *sized) importAnew() {
	h.check(os.RemoveAll(h.home()))
	h.zips = append(h.zips, h.gzip())
	h.imports = append(h.imports, h.run("", h.baton, "import"))
}

// usualImport returns the median of each cost.
func (h *sized) usualImport() cost {
	return cost{
		wall:      median(h.imports, wallOf),
		cpu:       median(h.imports, func(c cost) time.Duration { return c.cpu }),
		peakBytes: median(h.imports, func(c cost) int64 { return c.peakBytes }),
	}
}

func wallOf(c cost) time.Duration { return c.wall }

func median[T ~int64](costs []cost, of func(cost) T) T {
	var values []T
	for _, c := range costs {
		values = append(values, of(c))
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func (h *sized) nextPlanted() []string { return h.planted[h.round*7%len(h.planted)] }

func (h *sized) search(query string) time.Duration {
	return h.run("", h.baton, "search", "--all", query).wall
}

func (h *sized) forget() time.Duration {
	return h.run("", h.baton, "forget", "--yes", h.nextPlanted()[2]).wall
}
