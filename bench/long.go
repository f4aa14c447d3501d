//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/baton/baton/internal/safefile"
)

// longSession compares one more turn in a session of 50 MB with one in a session of about 1 MB.
func (b *bench) longSession() {
	own := *b // with a store of its own, so that the history's stays as it was
	own.scratch = filepath.Join(b.scratch, "sessions")
	short, long := own.joined("short", 1e6), own.joined("long", 50e6)
	short.timed("Stop")
	long.timed("Stop")
	took := own.medians(rounds/4, short.endTurn, long.endTurn, short.workerTurn, long.workerTurn)
	own.ratio("end-of-turn hook in a session of 50 MB, to one of 1 MB", took[1], took[0], "1x")
	own.ratio("  the worker's CPU time for that turn, likewise", took[3], took[2], "1x")
	b.check(own.err)
}

// joined returns an imported session of at least some size, made of the history's transcripts end to end.
func (b *bench) joined(id string, size int) *live {
	s := &live{bench: b, id: id}
	folder := regexp.MustCompile(regexp.QuoteMeta(filepath.Join(b.history, "work")) + `/[\w.-]+`)
	for _, path := range b.transcripts() {
		if size <= 0 {
			break
		}
		data, err := os.ReadFile(path)
		b.check(err)
		// Under their own ids the events would count as copies of those in the other session.
		text := strings.NewReplacer(strings.TrimSuffix(filepath.Base(path), ".jsonl"), id, `"uuid":"`, `"uuid":"`+id).Replace(string(data))
		b.check(safefile.Append(s.transcript(), folder.ReplaceAllLiteralString(text, b.repo)))
		size -= len(text)
	}
	if size > 0 {
		b.check(fmt.Errorf("%s is too small for the session %q", b.history, id))
	}
	b.run("", b.baton, "import", s.transcript())
	return s
}
