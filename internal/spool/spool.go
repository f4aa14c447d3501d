// Package spool is the queue between hooks and the worker: a folder with one
// file an entry, renamed into place and deleted once the store has it. Entries
// hold where a session is and what baton gave it, and replaying one is harmless.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

const suffix = ".entry"

// Entry is what one hook saw.
type Entry struct {
	// Name is the entry's file name, which sorts by time. Add sets it.
	Name string
	Time time.Time
	// Moment is empty in an entry that only records what was told.
	Moment     session.Moment
	Session    session.Key
	Transcript string
	Dir        string
	Branch     string
	Head       string
	// Lags is set if the transcript may still lack what the hook reports.
	Lags bool
	// NamesModel is set if the hook's environment chooses a model.
	NamesModel bool
	// Chat, without its name, and Audience are set in a conversation.
	Chat     session.Chat
	Audience session.Audience
	Told     Told
}

// Add puts an entry in the spool, or in that of the trial that it is from.
func Add(home config.Home, e Entry) error {
	if trial := config.TrialOf(e.Dir); trial != "" {
		home = trial.Home()
	}
	name := fmt.Sprintf("%019d-%d%s", e.Time.UnixNano(), os.Getpid(), suffix)
	return safefile.Write(filepath.Join(home.Spool(), name), e.encode())
}

// encode writes a URL query, since the first use of encoding/json would cost a hook more than the write does.
func (e Entry) encode() []byte {
	fields := url.Values{
		"time": {e.Time.UTC().Format(time.RFC3339Nano)}, "moment": {string(e.Moment)},
		"agent": {e.Session.Agent}, "source": {e.Session.Source}, "session": {e.Session.ID}, "transcript": {e.Transcript},
		"dir": {e.Dir}, "branch": {e.Branch}, "head": {e.Head},
		"lags": {strconv.FormatBool(e.Lags)}, "model": {strconv.FormatBool(e.NamesModel)},
	}
	if c := e.Chat; c.Conversation != "" {
		maps.Copy(fields, url.Values{"conversation": {c.Conversation}, "type": {string(c.Type)}, "channel": {c.Channel}, "audience": {string(e.Audience)}})
	}
	e.Told.addTo(fields)
	for _, values := range fields {
		values[0] = redact.Text(values[0])
	}
	return seal.On(fields.Encode())
}

// List returns the waiting entries, oldest first, without those that are [Damaged].
func List(home config.Home) ([]Entry, error) {
	files, err := os.ReadDir(home.Spool())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), suffix) {
			continue
		}
		fields, err := read(filepath.Join(home.Spool(), file.Name()))
		if err != nil {
			continue // or the worker has just stored it
		}
		at, _ := time.Parse(time.RFC3339Nano, fields.Get("time"))
		entries = append(entries, Entry{
			Name: file.Name(), Time: at, Moment: session.Moment(fields.Get("moment")),
			Session:    session.Key{Agent: fields.Get("agent"), Source: fields.Get("source"), ID: fields.Get("session")},
			Transcript: fields.Get("transcript"), Dir: fields.Get("dir"),
			Branch: fields.Get("branch"), Head: fields.Get("head"), Audience: session.Audience(fields.Get("audience")),
			Lags: fields.Get("lags") == "true", NamesModel: fields.Get("model") == "true", Told: toldIn(fields),
			Chat: session.Chat{Conversation: fields.Get("conversation"), Type: session.ChatType(fields.Get("type")), Channel: fields.Get("channel")},
		})
	}
	return entries, nil
}

// Remove deletes entries that the store now has, and what hooks have left that were stopped while they wrote.
func Remove(home config.Home, entries []Entry) error {
	for _, e := range entries {
		if err := safefile.Remove(filepath.Join(home.Spool(), e.Name)); err != nil {
			return err
		}
	}
	removeAbandoned(home)
	return nil
}
