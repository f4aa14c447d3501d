package why

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
)

const (
	// reach is how far from a line such as "}" a telling one is looked for.
	reach      = 6
	codeShown  = 160
	linesShown = 8
)

// batch is the lines asked about that came with one commit, or are not committed.
type batch struct {
	commit  commit
	numbers []int
	became  []candidate
	edits   []*written
}

func (q *inquiry) ofLines(ctx context.Context, t target, first, last int) error {
	if !exists(t.abs) {
		q.note(fmt.Sprintf("The file is not there, so %s cannot be looked up; this is the history of the whole file.",
			either(first == last, fmt.Sprintf("line %d", first), fmt.Sprintf("lines %d-%d", first, last))))
		return q.ofPath(ctx, t)
	}
	lines, err := readLines(t.abs)
	if err != nil {
		return err
	}
	if last > len(lines) {
		return fmt.Errorf("%s has no line %d: it has %d", q.Path, last, len(lines))
	}
	if q.Line, q.Code = first, excerpt(lines[first-1:last]); last > first {
		q.LastLine = last
	}
	q.follow(ctx, &t)
	blamed, batches := q.blame(ctx, t, first, last, len(lines))
	histories, err := q.loadAll(ctx, t.traces())
	if err != nil {
		return err
	}
	file := listing{lines: lines, counts: lineCounts{}, blamed: blamed}
	file.counts.add(strings.Join(lines, ""))
	edits := editsOf(histories, t.has)
	for _, b := range batches {
		b.edits = edits
		if c := b.commit; c.Hash != "" {
			b.edits = slices.DeleteFunc(slices.Clone(edits), func(e *written) bool { return !isBy(e.Time, c.Committed) })
			// A session that only committed someone else's edit did not write the line.
			b.became = slices.DeleteFunc(q.sourcesOf(ctx, c, histories, t.has), func(made candidate) bool { return len(made.edits) == 0 })
		}
		q.matchLines(q.originOf(ctx, b.commit, file.counts, b.became), file, b)
	}
	var untold []int
	for _, b := range batches {
		if len(b.numbers) > 0 && !q.matchBatch(ctx, t, b) {
			untold = append(untold, b.numbers...)
		}
	}
	if q.tell(histories, q.Code); len(untold) > 0 {
		slices.Sort(untold)
		traceable := slices.ContainsFunc(untold, func(n int) bool { return file.anchorOf(n) > 0 })
		it := either(len(untold) == 1, "it", "them")
		q.note("The history cannot tell who wrote " + either(first == last, "this line", nameLines(untold)) + ": " +
			either(traceable, "no recorded edit has "+it+".", either(len(untold) == 1, "it says", "they say")+" too little to be traced.") +
			either(len(edits) > 0, " For the sessions that edited the file, leave out the "+either(first == last, "line.", "range."), ""))
	}
	return nil
}

// matchLines picks the edits that show a batch's lines, and leaves the other lines in it.
func (q *inquiry) matchLines(o origin, file listing, b *batch) {
	b.numbers = slices.DeleteFunc(b.numbers, func(n int) bool {
		anchor := file.anchorOf(n)
		if anchor == 0 {
			return false
		}
		writer := o.writerOf(file.key(anchor), b.edits)
		if writer == nil || anchor != n && !writer.adds(file.key(n)) {
			return false
		}
		if writer.in.pick(writer.Edit, ByContent); anchor != n && (q.LastLine == 0 || anchor < q.Line || anchor > q.LastLine) {
			q.note(fmt.Sprintf("%s says too little to be traced alone, so it was traced together with line %d.",
				either(q.LastLine == 0, "The line", fmt.Sprintf("Line %d", n)), anchor))
		}
		return true
	})
}

// matchBatch picks edits for lines that none shows, and reports whether it found any.
func (q *inquiry) matchBatch(ctx context.Context, t target, b *batch) bool {
	for _, made := range b.became {
		made.pick()
	}
	if len(b.became) > 0 {
		q.note("No recorded edit shows " + either(q.LastLine == 0, "this very line. These", nameLines(b.numbers)+". Among these") +
			" are the edits to the file that went into " + either(len(b.numbers) == 1, "its", "their") + " commit.")
		return true
	}
	base := either(b.commit.Hash == "", q.repo.Head(), b.commit.parent())
	found := len(t.names) > 0 && q.matchTime(ctx, base, paths(t.names), b.edits)
	if found {
		q.note(timeNote)
	}
	return found
}

// excerpt cleans lines like the events, so that they show no secret.
func excerpt(lines []string) string {
	var shown []string
	for line := range strings.Lines(ingest.Clean(strings.Join(lines, ""))) {
		if len(shown) == linesShown {
			shown = append(shown, "…")
			break
		}
		shown = append(shown, prose.Clip(line, codeShown))
	}
	return strings.Join(shown, "\n")
}

// nameLines spells ascending numbers as "line 3" or "lines 3-5, 9".
func nameLines(numbers []int) string {
	var runs []string
	start := 0
	for i, n := range numbers {
		if i+1 == len(numbers) || numbers[i+1] != n+1 {
			runs = append(runs, either(i > start, fmt.Sprintf("%d-", numbers[start]), "")+strconv.Itoa(n))
			start = i + 1
		}
	}
	return either(len(numbers) == 1, "line ", "lines ") + strings.Join(runs, ", ")
}

func readLines(path string) ([]string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file, so it has no lines", path)
	}
	data, err := os.ReadFile(path)
	return slices.Collect(strings.Lines(string(data))), err
}

// blame returns the commits of the lines in and around a range, and the range's lines by commit.
func (q *inquiry) blame(ctx context.Context, t target, first, last, size int) (blamed map[int]string, batches []*batch) {
	var err error
	if len(t.names) > 0 {
		blamed, err = q.repo.blame(ctx, q.Path, max(1, first-reach), min(size, last+reach))
	}
	byHash := map[string]*batch{}
	var latest commit
	for n := first; n <= last; n++ {
		b := byHash[blamed[n]]
		if b == nil {
			b = &batch{}
			byHash[blamed[n]], batches = b, append(batches, b)
			if err == nil && blamed[n] != "" {
				b.commit, err = q.repo.show(ctx, blamed[n])
			}
			if b.commit.Committed.After(latest.Committed) || b.commit.Committed.Equal(latest.Committed) && b.commit.Authored.After(latest.Authored) {
				latest = b.commit
			}
		}
		b.numbers = append(b.numbers, n)
	}
	q.Commit = latest.name()
	switch b := byHash[""]; {
	case err != nil:
		q.note("git cannot tell which commit has " + either(first == last, "this line.", "each line."))
	case b == nil || len(t.names) == 0:
	case first == last:
		q.note("The line is not committed yet.")
	default:
		q.note("Not committed yet: " + nameLines(b.numbers) + ".")
	}
	return blamed, batches
}

// listing is a file as it is now. Its lines are numbered from 1.
type listing struct {
	lines  []string
	counts lineCounts
	blamed map[int]string
}

// key is cleaned like the events, so that a line with a secret still matches them.
func (l listing) key(n int) string { return keyOf(ingest.Clean(l.lines[n-1])) }

// anchorOf returns the line nearest to n that came with the same commit, is
// telling and is in the file only once. It returns 0 if there is none.
func (l listing) anchorOf(n int) int {
	for distance := range reach + 1 {
		for _, i := range []int{n - distance, n + distance} {
			if i < 1 || i > len(l.lines) || l.blamed[i] != l.blamed[n] {
				continue
			}
			if key := keyOf(l.lines[i-1]); isTelling(key) && l.counts[key] == 1 {
				return i
			}
		}
	}
	return 0
}
