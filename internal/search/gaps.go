package search

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/store"
)

// What the archive no longer has, or cannot read, is said, and does not stop the rest.

// despite turns damage into a note.
func (f *finding) despite(err error) error {
	if errors.Is(err, store.ErrDamaged) {
		f.note("Something that matches is left out, since " + err.Error())
	}
	return store.Despite(err)
}

// noteGaps says which of a target's events are missing. reading is the error that reading them ended with.
// A range of which nothing is left is an error.
func (out *Shown) noteGaps(ctx context.Context, r store.Reader, t Target, whole bool, reading error) error {
	if store.Despite(reading) != nil || reading != nil && len(out.Events) == 0 {
		return reading
	}
	gone, err := r.GoneOf(ctx, t.Session, t.From, t.To)
	if reading != nil {
		out.Missing = "Some events are left out, since " + reading.Error()
	} else if gone.Sessions > 0 {
		out.Missing = gone.Of(t.Session)
	}
	if out.Missing != "" && !whole && len(out.Events) == 0 {
		return errors.New(out.Missing + " What was kept of it: baton show " + out.Ref)
	} else if out.Missing != "" {
		out.Text += out.Missing + "\n"
	}
	return err
}
