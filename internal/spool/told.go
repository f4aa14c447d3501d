package spool

import (
	"net/url"
	"path/filepath"
	"strconv"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// Told is what a session was given. It has no occasion if there is nothing to record.
type Told struct {
	Occasion session.Occasion
	Text     string
	// Era is the store's when the text was read from it. After a later erasure the text is not stored.
	Era int64
}

func (t Told) addTo(fields url.Values) {
	if t.Occasion != "" {
		fields.Set("occasion", string(t.Occasion))
		fields.Set("told", session.Inside(t.Text))
		fields.Set("era", strconv.FormatInt(t.Era, 10))
	}
}

func toldIn(fields url.Values) Told {
	era, _ := strconv.ParseInt(fields.Get("era"), 10, 64)
	return Told{Occasion: session.Occasion(fields.Get("occasion")), Text: fields.Get("told"), Era: era}
}

// Untell takes out of the waiting entries what their sessions were given. The caller must hold the worker's lock.
func Untell(home config.Home) error {
	entries, err := List(home)
	for _, e := range entries {
		if e.Told.Occasion != "" && err == nil {
			e.Told = Told{}
			err = safefile.Write(filepath.Join(home.Spool(), e.Name), e.encode())
		}
	}
	return err
}
