// Package why tells which sessions changed a file, a line or a commit, and for
// what reasons. Start with [Explain].
package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// DefaultLimit is how many sessions an answer has, unless told.
const DefaultLimit = 5

// Answer is the history of a file, a folder, a line or a commit.
type Answer struct {
	// Path is from the top of the worktree, or absolute outside it. It is empty for a commit.
	Path string `json:"path,omitempty"`
	// Formerly lists the names that git says the path, or files below it, once had.
	Formerly []string `json:"formerly"`
	Line     int      `json:"line,omitempty"`
	// LastLine is set for a range, which starts at Line.
	LastLine int `json:"last_line,omitempty"`
	// Code is the text of the line, or of the start of the range.
	Code string `json:"code,omitempty"`
	// Commit is the one asked about, or the latest that git blames for the lines.
	Commit Commit `json:"commit,omitzero"`
	// Sessions are oldest first. More is set when the limit left out earlier ones.
	Sessions []Session `json:"sessions"`
	More     bool      `json:"more"`
	// Notes say what git or the history could not tell.
	Notes []string `json:"notes"`
	Text  string   `json:"text"`
}

// Session is one session's part in the answer.
type Session struct {
	session.Key
	Ref    string    `json:"ref"`
	Time   time.Time `json:"time,omitzero"`
	Branch string    `json:"branch,omitempty"`
	Match  Match     `json:"match"`
	Turns  []Turn    `json:"turns"`
	// Omitted counts the turns that were left out between the first and the last ones.
	Omitted int `json:"omitted"`
	// Summary has the reasons in the words of a model that has read the session.
	Summary []Quote `json:"summary"`
}

// Match says how a session was tied to the question.
type Match string

// The matches.
const (
	ByPath    Match = "path"    // it edited the file
	ByHash    Match = "hash"    // it made the commit
	BySubject Match = "subject" // it made a commit whose subject the commit has or lists
	ByContent Match = "content" // its edits have the lines
	ByTime    Match = "time"    // it edited the file in time for the commit, with no lines to compare
)

// Turn is a request, and what came of it.
type Turn struct {
	Asked   []Quote  `json:"asked"`
	Reasons []Quote  `json:"reasons"`
	Edits   []Edit   `json:"edits"`
	Commits []Commit `json:"commits"`
}

// Quote is something that was said. Every Ref is one that baton show opens.
type Quote struct {
	Text string `json:"text"`
	Ref  string `json:"ref"`
}

// Edit is a turn's first edit of a file.
type Edit struct {
	File string `json:"file"`
	Ref  string `json:"ref"`
}

// Commit names a commit. It has a Ref if it is told as a session made it.
type Commit struct {
	Hash    string `json:"hash,omitempty"`
	Subject string `json:"subject"`
	Ref     string `json:"ref,omitempty"`
}

// inquiry is one question, on its way to an answer.
type inquiry struct {
	reader store.Reader
	scope  store.Scope
	repo   repo
	limit  int
	// ancestors keeps what git said of each hash.
	ancestors map[string]commit
	Answer
}

// Explain answers for subject, which is PATH, PATH:LINE, PATH:FIRST-LAST or a commit.
// A relative path starts at dir. The answer has the latest sessions, at most limit of them;
// a limit below 1 means [DefaultLimit].
func Explain(ctx context.Context, r store.Reader, scope store.Scope, p project.Project, dir, subject string, limit int) (Answer, error) {
	if strings.TrimSpace(subject) == "" || strings.ContainsRune(subject, 0) {
		return Answer{}, errors.New("name a path, PATH:LINE or a commit")
	}
	if limit < 1 {
		limit = DefaultLimit
	}
	// Outside git nothing marks the top of a project, so the work may have begun in any folder above.
	for above := p.Root; !p.IsRepo() && above != "" && above != filepath.Dir(above); {
		above = filepath.Dir(above)
		scope.Projects = append(slices.Clip(scope.Projects), project.FolderKey(above))
	}
	q := &inquiry{reader: r, scope: scope, repo: repo{p}, limit: limit, ancestors: map[string]commit{}}
	q.Answer = Answer{Formerly: []string{}, Sessions: []Session{}, Notes: []string{}}
	if err := q.answer(ctx, dir, subject); err != nil {
		return Answer{}, err
	}
	q.Text = q.render()
	return q.Answer, nil
}

// answer takes subject for a file that exists, else a line, else a commit, else a file that is gone.
func (q *inquiry) answer(ctx context.Context, dir, subject string) error {
	if q.repo.Root == "" {
		return q.answerStored(ctx, subject)
	}
	if exists(absolute(dir, subject)) {
		return q.ofPath(ctx, q.locate(dir, subject))
	}
	if name, first, last, ok := cutLines(subject); ok {
		switch {
		case min(first, last) < 1:
			return fmt.Errorf("%s: lines are numbered from 1", subject)
		case last < first:
			return fmt.Errorf("%s: the range runs backwards; write %s:%d-%d", subject, name, last, first)
		}
		return q.ofLines(ctx, q.locate(dir, name), first, last)
	}
	if hash, ok := q.repo.resolve(ctx, subject); ok {
		return q.ofCommit(ctx, hash)
	}
	if hash := strings.ToLower(subject); project.IsHash(hash) {
		return q.ofLostCommit(ctx, hash)
	}
	return q.ofPath(ctx, q.locate(dir, subject))
}

// cutLines splits PATH:LINE or PATH:FIRST-LAST. It drops the column and the last colon that compilers add.
func cutLines(subject string) (name string, first, last int, ok bool) {
	parts := regexp.MustCompile(`(?s)^(.+?):(-?\d+)(?:-(\d+))?(?::\d+(?:-\d+)?)?:?$`).FindStringSubmatch(subject)
	if parts == nil {
		return "", 0, 0, false
	}
	// A number that is too large becomes the largest, which no file has.
	first, _ = strconv.Atoi(parts[2])
	last, _ = strconv.Atoi(cmp.Or(parts[3], parts[2]))
	return parts[1], first, last, true
}

func (q *inquiry) note(text string) {
	if !slices.Contains(q.Notes, text) {
		q.Notes = append(q.Notes, text)
	}
}

// exists counts a link that leads nowhere, which git tracks as a file.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
