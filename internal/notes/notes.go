// Package notes keeps a notes.md for each running session. A [Keeper] updates
// it, [Read] returns it, and [Erase] is for forgetting.
//
// The file belongs to baton and to a person at once. Beside it is a record of
// which lines baton wrote, with none of their text: every other line is the
// person's, and a line of baton's that has gone was struck out.
package notes

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

var sections = []session.Section{session.KeyPoints, session.Decided, session.OpenItems, session.Background}

// When room is short, a person's lines give way only to the request and what came of it.
// A model's stand beside the other facts of the tool calls.
const (
	rankPerson = 99
	rankModel  = 80
)

// mostRestored is more lines than an injection holds. It keeps a huge file from slowing the hook.
const mostRestored = 80

// Notes are a session's notes as they stand.
type Notes struct {
	// Path is empty if the session has none yet.
	Path string `json:"path"`
	// Text is the file, redacted.
	Text  string         `json:"text"`
	Items []session.Item `json:"items"`
	// Writer names the rules or the model that made the last update.
	Writer  string    `json:"writer,omitempty"`
	Updated time.Time `json:"updated,omitzero"`
	// Warning says why the rules stood in for the model.
	Warning string `json:"warning,omitempty"`
}

// Read returns a session's notes.
func Read(home config.Home, key session.Key) (Notes, error) {
	b, err := open(folderOf(home, key).file())
	if err != nil || b.page.isBlank() {
		return Notes{Items: []session.Item{}}, err
	}
	return Notes{
		Path: b.file.Path, Text: ingest.Clean(b.page.text()), Items: append(b.personsItems(), b.items()...),
		Writer: b.base.Writer, Updated: b.base.Time, Warning: b.base.Warning,
	}, nil
}

// Amend returns a function that adds a session's notes to the state which it is
// told after a compaction, and takes out what a person has struck from them. The
// lines of the rules are not added, since that state is a newer one by the same rules.
func Amend(home config.Home, key session.Key) func([]session.Item) []session.Item {
	b, err := open(folderOf(home, key).file())
	return func(state []session.Item) []session.Item {
		if err != nil {
			return state // baton notes says what is wrong with the file
		}
		// A request is the user's own word, whatever has become of the note about it.
		state = slices.DeleteFunc(state, func(item session.Item) bool { return item.Quote == "" && b.isStruck(item) })
		persons := b.personsItems()
		persons = persons[:min(len(persons), mostRestored)]
		for _, item := range persons {
			state = slices.DeleteFunc(state, func(other session.Item) bool { return other.Text == item.Text })
		}
		state = append(persons, state...)
		for _, item := range b.modelsItems() {
			if !repeats(item, state) {
				state = append(state, item)
			}
		}
		return state
	}
}

// repeats reports whether one of others says nearly all that item does.
func repeats(item session.Item, others []session.Item) bool {
	terms := prose.TermsOf(item.Text)
	return slices.ContainsFunc(others, func(other session.Item) bool {
		return strings.EqualFold(item.Text, other.Text) || terms.Within(prose.TermsOf(other.Text, other.Quote)) >= 0.8
	})
}
