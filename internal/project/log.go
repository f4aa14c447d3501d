package project

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Commit is what git's log says of one. Anyone may have written its text.
type Commit struct {
	Hash, Tree          string
	Parents             []string
	Authored, Committed time.Time
	Subject, Body       string
	// Changes is filled by a log with --raw.
	Changes []Change
}

// Change is a file, and the content that a commit gave it.
type Change struct{ File, Blob string }

// Log returns the commits that git log gives for some arguments.
func (p Project) Log(ctx context.Context, args ...string) ([]Commit, error) {
	out, err := p.Git(ctx, append([]string{"log", "--format=%H%x1f%P%x1f%T%x1f%at%x1f%ct%x1f%s%x1f%b", "-z"}, args...)...)
	return commitsIn(out), err
}

func commitsIn(log string) (commits []Commit) {
	var raw []string // the modes, blobs and status that come before a file's name
	for record := range strings.SplitSeq(log, "\x00") {
		switch f := strings.SplitN(record, "\x1f", 7); {
		case len(raw) == 5 && len(commits) > 0:
			last := &commits[len(commits)-1]
			last.Changes, raw = append(last.Changes, Change{File: record, Blob: raw[3]}), nil
		case len(f) == 7:
			commits = append(commits, Commit{
				Hash: f[0], Parents: strings.Fields(f[1]), Tree: f[2], Authored: GitTime(f[3]), Committed: GitTime(f[4]), Subject: f[5], Body: f[6],
			})
		default:
			raw = strings.Fields(record)
		}
	}
	return commits
}

// GitTime reads a time that git gave in seconds.
func GitTime(seconds string) time.Time {
	n, _ := strconv.ParseInt(strings.TrimSpace(seconds), 10, 64) // git wrote it
	return time.Unix(n, 0)
}

// Quoted returns the subjects of the commits that c may be a squash of: its own without
// the number of a pull request, if it has one, and each line of its body without the bullet.
func (c Commit) Quoted() []string {
	subjects := unnumbered(c.Subject)
	for line := range strings.Lines(c.Body) {
		if line = strings.TrimSpace(strings.TrimLeft(line, " \t*-")); line != "" {
			subjects = append(append(subjects, line), unnumbered(line)...)
		}
	}
	return subjects
}

// unnumbered returns what is left of a subject as each " (#12)" is taken off its end.
func unnumbered(subject string) (stems []string) {
	for {
		stem, numbered := strings.CutSuffix(strings.TrimRight(subject, "0123456789)"), " (#")
		if !numbered {
			return stems
		}
		stems, subject = append(stems, stem), stem
	}
}

// Quotes reports whether c names another commit as a squash does.
func (c Commit) Quotes(other Commit) bool { return slices.Contains(c.Quoted(), other.Subject) }

// IsRebased reports whether c is another commit rebased, which keeps the time at which it was authored.
func (c Commit) IsRebased(other Commit) bool {
	return c.Subject == other.Subject && c.Authored.Equal(other.Authored)
}

// StandsFor reports whether c is another commit rebased, or a later squash of it.
func (c Commit) StandsFor(other Commit) bool {
	return c.IsRebased(other) || !c.Committed.Before(other.Committed) && c.Quotes(other)
}
