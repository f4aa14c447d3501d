package retro

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/safefile"
)

// notebook is the file that an agent reads at every start.
type notebook struct {
	agent.Schooling
	saved      []byte
	unreadable bool
	// entries are those in the file, and added those that are to join them.
	entries, added []string
}

const lessonsHeading = "## Lessons from past sessions"

func readNotebook(school agent.Schooling) (*notebook, error) {
	data, err := safefile.Read(school.Notes)
	if err == nil && !utf8.Valid(data) {
		err = fmt.Errorf("%s is not UTF-8", school.Notes)
	}
	n := &notebook{Schooling: school, saved: data, unreadable: err != nil}
	separator := school.Separator
	if separator == "" {
		separator = "\n"
	}
	for entry := range strings.SplitSeq(strings.ReplaceAll(string(data), "\r\n", "\n"), separator) {
		if entry = strings.TrimSpace(entry); entry != "" {
			n.entries = append(n.entries, entry)
		}
	}
	return n, err
}

// knows reports whether an entry says much the same as text.
func (n *notebook) knows(text string) bool {
	const fewestShared = 4
	terms := prose.TermsOf(text)
	return slices.ContainsFunc(slices.Concat(n.entries, n.added), func(entry string) bool {
		own := prose.TermsOf(entry)
		return strings.Contains(entry, text) || terms.Shared(own) >= fewestShared && max(terms.Within(own), own.Within(terms)) >= 0.5
	})
}

// add takes an entry, unless the file would then be over its limit.
func (n *notebook) add(text string) bool {
	if n.added = append(n.added, text); n.Limit > 0 && utf8.RuneCountInString(n.text()) > n.Limit {
		n.added = n.added[:len(n.added)-1]
		return false
	}
	return true
}

func (n *notebook) text() string {
	if n.Separator != "" {
		return strings.Join(slices.Concat(n.entries, n.added), n.Separator)
	}
	text := string(n.saved)
	if last := strings.LastIndex(text, "## "); last >= 0 && strings.HasPrefix(text[last:], lessonsHeading) {
		return appended(text, bullets(n.added))
	}
	return appended(text, "\n"+lessonsHeading+"\n\n"+bullets(n.added))
}

// appended puts lines at the end of a file's text, with the line ends that it has.
func appended(text, lines string) string {
	switch {
	case text == "":
		lines = strings.TrimLeft(lines, "\n")
	case !strings.HasSuffix(text, "\n"):
		lines = "\n" + lines
	}
	if lines += "\n"; strings.Contains(text, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return text + lines
}

// Apply carries out suggestions that a person has accepted, and sets their Applied. Those for one file go in together or not at all.
func Apply(ctx context.Context, accepted []*Suggestion) (failed error) {
	done := map[string]bool{"": true}
	for _, first := range accepted {
		if done[first.Target] {
			continue
		}
		done[first.Target] = true
		batch := slices.DeleteFunc(slices.Clone(accepted), func(s *Suggestion) bool { return s.Target != first.Target })
		write := teach
		if first.Kind == SkillPatch {
			write = patch
		}
		if err := write(ctx, batch); err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s is as it was: %w", first.Target, err))
			continue
		}
		for _, s := range batch {
			s.Applied = true
		}
	}
	return failed
}

// teach adds entries to a notebook, which it reads again under the agent's own lock.
func teach(ctx context.Context, batch []*Suggestion) error {
	school := batch[0].school
	if school.Lock != "" {
		unlock, err := Lock(ctx, school.Lock)
		if err != nil {
			return err
		}
		defer unlock()
	}
	book, err := readNotebook(school)
	if err != nil {
		return err
	}
	for _, s := range batch {
		taught := slices.Contains(book.entries, s.Text) || slices.Contains(book.entries, bullets([]string{s.Text}))
		if !taught && !book.add(s.Text) {
			return fmt.Errorf("it has grown, and these would take it over its limit of %d characters", book.Limit)
		}
	}
	if len(book.added) == 0 {
		return nil
	}
	if book.saved == nil && school.Separator == "" {
		return safefile.WriteDurably(school.Notes, []byte(book.text()), 0o644) // it will be committed
	}
	return safefile.Swap(school.Notes, book.saved, []byte(book.text()))
}

func patch(_ context.Context, batch []*Suggestion) error {
	old, err := os.ReadFile(batch[0].Target)
	if err != nil {
		return err
	}
	text := string(old)
	for _, s := range batch {
		text = appended(text, "\n"+s.Text)
	}
	return safefile.Swap(batch[0].Target, old, []byte(text))
}

// Lock takes a file's lock, for which it waits a while. The file stays, as other programs expect it to.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := safefile.LockAt(path)
	if err := lock.Wait(ctx); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another program holds %s; try again when it is done", path)
	} else if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil // the lock ends with the process in any case
}
