package why

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
)

const (
	// reach is how far from a line such as "}" a telling one is looked for.
	reach     = 6
	codeShown = 160
)

func (q *inquiry) ofLine(ctx context.Context, t target, n int) error {
	if !exists(t.abs) {
		q.note(fmt.Sprintf("The file is not there, so line %d cannot be looked up; this is the history of the whole file.", n))
		return q.ofPath(ctx, t)
	}
	lines, err := readLines(t.abs)
	if err != nil {
		return err
	}
	if n < 1 || n > len(lines) {
		return fmt.Errorf("%s has no line %d: it has %d", q.Path, n, len(lines))
	}
	// Cleaned like the events, it shows no secret and still matches them.
	q.Line, q.Code = n, prose.Clip(ingest.Clean(lines[n-1]), codeShown)
	q.follow(ctx, &t)
	blamed, c := q.blame(ctx, t, n, len(lines))
	histories, err := q.loadAll(ctx, t.traces())
	if err != nil {
		return err
	}
	edits := editsOf(histories, func(e *digest.Edit) bool { return t.has(e) && (c.hash == "" || isBy(e.Time, c.committed)) })
	anchor := anchorOf(lines, n, blamed)
	if writer := writerOfLine(lines, n, anchor, edits); writer != nil {
		if writer.in.pick(writer.Edit, ByContent); anchor != n {
			q.note(fmt.Sprintf("The line says too little to be traced alone, so it was traced together with line %d.", anchor))
		}
	} else if c.hash != "" {
		q.matchCommits(ctx, c, histories, t.has)
		// A session that only committed someone else's edit did not write the line.
		histories = slices.DeleteFunc(histories, func(h *history) bool { return len(h.picked) == 0 })
		if len(histories) > 0 {
			q.note("No recorded edit shows this very line. These are the edits to the file that went into its commit.")
		}
	}
	if q.tell(histories, q.Code); len(q.Sessions) == 0 {
		q.note("The history cannot tell who wrote this line: " + either(anchor == 0, "it says too little to be traced.", "no recorded edit has it.") +
			either(len(edits) > 0, " For the sessions that edited the file, leave out the line.", ""))
	}
	return nil
}

func readLines(path string) ([]string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file, so it has no lines", path)
	}
	data, err := os.ReadFile(path)
	return slices.Collect(strings.Lines(string(data))), err
}

// blame returns the commits of the lines around line n, and what is known of its own.
func (q *inquiry) blame(ctx context.Context, t target, n, last int) (blamed map[int]string, c commit) {
	if len(t.names) == 0 {
		return nil, c
	}
	blamed, err := q.repo.blame(ctx, q.Path, max(1, n-reach), min(last, n+reach))
	if err == nil && blamed[n] != "" {
		c, err = q.repo.show(ctx, blamed[n])
	}
	if q.Commit = c.name(); err != nil {
		q.note("git cannot tell which commit has this line.")
	} else if c.hash == "" {
		q.note("The line is not committed yet.")
	}
	return blamed, c
}

// anchorOf returns the line nearest to n that came with the same commit, is
// telling and is in the file only once. It returns 0 if there is none.
func anchorOf(lines []string, n int, blamed map[int]string) int {
	counts := lineCounts{}
	counts.add(strings.Join(lines, ""))
	for distance := range reach + 1 {
		for _, i := range []int{n - distance, n + distance} {
			if i < 1 || i > len(lines) || blamed[i] != blamed[n] {
				continue
			}
			if key := keyOf(lines[i-1]); isTelling(key) && counts[key] == 1 {
				return i
			}
		}
	}
	return 0
}

// writerOfLine returns the edit that wrote line n along with the anchor, or nil.
func writerOfLine(lines []string, n, anchor int, edits []*written) *written {
	if anchor == 0 {
		return nil
	}
	writer := writerOf(keyOf(ingest.Clean(lines[anchor-1])), edits)
	if writer == nil || anchor != n && !writer.adds(keyOf(ingest.Clean(lines[n-1]))) {
		return nil
	}
	return writer
}
