package store

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// Tombstone names something that was forgotten. It holds no text, and no row's number.
type Tombstone struct {
	Kind TombstoneKind
	// Mark is an id or a keyed hash, as raw bytes.
	Mark string
}

// TombstoneKind says what a tombstone's mark stands for.
type TombstoneKind string

// The kinds. The first seven are what a user asks for, and the rest follow from those.
const (
	OfEvent   TombstoneKind = "event"   // its identity, which its copies in forks share
	OfSession TombstoneKind = "session" // its key; its later turns and its subagents are kept out too
	OfProject TombstoneKind = "project" // its key; what was said there up to the tombstone's time is kept out
	OfContact TombstoneKind = "contact" // their audience; their turns up to the tombstone's time are kept out
	OfSecret  TombstoneKind = "secret"  // one spelling, as package redact marks it
	OfMemory  TombstoneKind = "memory"  // its words
	OfWords   TombstoneKind = "words"   // a spelling of a memory's text, which is a secret until a person remembers it again
	OfCopy    TombstoneKind = "copy"    // an event's ids and text, for a file that has come to count as another source
	OfTitle   TombstoneKind = "title"   // the key of a session whose title may sum up what it has lost
)

// EventTombstone returns the tombstone of an event as a reader gives it.
func EventTombstone(key session.Key, e session.Event) Tombstone {
	return Tombstone{OfEvent, string(eventIdentity(key, e))}
}

// SessionTombstone returns the tombstone of a session, or of its title.
func SessionTombstone(kind TombstoneKind, key session.Key) Tombstone {
	return Tombstone{kind, string(identityOf(key, key.ID))}
}

// Graveyard is what import must know of the tombstones beforehand. The rest it looks up with [Reader.Buried].
type Graveyard struct {
	Secrets *redact.Forgotten
	// HasIDs is set if any event or session was forgotten.
	HasIDs bool

	projects map[string]time.Time
	contacts map[Tombstone]time.Time
	key      []byte
}

// Graveyard reads the tombstones that are not looked up one by one.
func (r Reader) Graveyard(ctx context.Context) (*Graveyard, error) {
	g := &Graveyard{projects: map[string]time.Time{}, contacts: map[Tombstone]time.Time{}}
	err := r.q.QueryRowContext(ctx, "SELECT key, EXISTS (SELECT 1 FROM tombstones WHERE kind IN (?, ?, ?)) FROM tombstone_key",
		OfEvent, OfSession, OfTitle).Scan(&g.key, &g.HasIDs)
	if err != nil {
		return nil, err
	}
	var secrets [][]byte
	if _, err = all(ctx, r, func(rows *sql.Rows) (kind TombstoneKind, err error) {
		var mark []byte
		var at time.Time
		switch err = rows.Scan(&kind, &mark, millis{&at}); kind {
		case OfProject:
			g.projects[string(mark)] = at
		case OfContact:
			g.contacts[Tombstone{kind, string(mark)}] = at
		default:
			secrets = append(secrets, mark)
		}
		return kind, err
	}, "SELECT kind, mark, time FROM tombstones WHERE kind IN (?, ?, ?, ?)", OfSecret, OfWords, OfProject, OfContact); err != nil {
		return nil, err
	}
	if g.Secrets, err = redact.NewForgotten(secrets); err != nil {
		return nil, Damage{err.Error()}
	}
	return g, nil
}

// Covers reports whether an event is from a project that has been forgotten since.
func (g *Graveyard) Covers(e session.Event) bool {
	at, forgotten := g.projects[e.Project]
	return forgotten && e.Time.Before(at)
}

// Copy returns the tombstone that finds an event whatever its source is.
func (g *Graveyard) Copy(key session.Key, e session.Event) Tombstone {
	return g.keyed(OfCopy, key.Agent, key.ID, e.ID, string(e.Kind), e.Text)
}

// Rewritten returns the tombstones that find an event which its agent has written anew under
// another id. A few words have none, since they may well be said again.
func (g *Graveyard) Rewritten(key session.Key, e session.Event) []Tombstone {
	const fewWords = 16
	if e.ID = ""; len(e.Searchable()) < fewWords {
		return nil
	}
	e.Text = e.Searchable()
	return []Tombstone{g.Copy(key, e)}
}

// Memory returns the tombstone of a memory's words, whatever their case, spacing and full stop.
func (g *Graveyard) Memory(text string) Tombstone {
	return g.keyed(OfMemory, strings.Fields(strings.TrimRight(strings.ToLower(text), ".! \n"))...)
}

func (g *Graveyard) keyed(kind TombstoneKind, parts ...string) Tombstone {
	h := hmac.New(sha256.New, g.key)
	h.Write([]byte(strings.Join(parts, "\x00")))
	return Tombstone{kind, string(h.Sum(nil)[:16])}
}

// Forgotten reports whether text is that of a forgotten memory, or holds a forgotten secret or the gap that one left.
func (r Reader) Forgotten(ctx context.Context, text string) (bool, error) {
	g, err := r.Graveyard(ctx)
	if err != nil {
		return false, err
	}
	buried, err := r.Buried(ctx, []Tombstone{g.Memory(text)})
	return len(buried) > 0 || g.Secrets.Holds(text) || strings.Contains(text, redact.ForgottenMarker), err
}

// Revive lets the words of a forgotten memory be said again. It reports whether text holds a forgotten secret, which nothing revives.
func (tx *Tx) Revive(ctx context.Context, text string) (secret bool, err error) {
	marks, err := all(ctx, tx.Reader, scanTombstone, "SELECT kind, mark FROM tombstones WHERE kind IN (?, ?)", OfSecret, OfWords)
	for _, t := range marks {
		one, err := redact.NewForgotten([][]byte{[]byte(t.Mark)})
		switch {
		case err != nil:
			return false, err
		case !one.Holds(text):
		case t.Kind == OfSecret:
			return true, nil
		default:
			if err := tx.RemoveTombstone(ctx, t); err != nil {
				return false, err
			}
		}
	}
	return false, err
}

// Buried returns those of some tombstones that the store has.
func (r Reader) Buried(ctx context.Context, wanted []Tombstone) (map[Tombstone]bool, error) {
	marks := map[TombstoneKind][][]byte{}
	for _, t := range wanted {
		marks[t.Kind] = append(marks[t.Kind], []byte(t.Mark))
	}
	buried := map[Tombstone]bool{}
	for kind := range marks {
		for chunk := range slices.Chunk(marks[kind], idsPerQuery) {
			condition, args := in("mark", chunk)
			found, err := all(ctx, r, scanTombstone, "SELECT kind, mark FROM tombstones WHERE "+condition+" AND kind = ?", append(args, kind)...)
			if err != nil {
				return nil, err
			}
			for _, t := range found {
				buried[t] = true
			}
		}
	}
	return buried, nil
}

func scanTombstone(rows *sql.Rows) (t Tombstone, err error) {
	err = rows.Scan(&t.Kind, &t.Mark)
	return t, err
}

// Bury stores tombstones for what is not in the store.
func (tx *Tx) Bury(ctx context.Context, tombstones ...Tombstone) error {
	return tx.bury(ctx, tombstones, false)
}

// Condemn stores tombstones whose subjects have yet to be erased.
func (tx *Tx) Condemn(ctx context.Context, tombstones []Tombstone) error {
	return tx.bury(ctx, tombstones, true)
}

func (tx *Tx) bury(ctx context.Context, tombstones []Tombstone, pending bool) error {
	for _, t := range tombstones {
		if err := tx.exec(ctx, `INSERT INTO tombstones (kind, mark, time, pending) VALUES (?, ?, ?, ?)
			ON CONFLICT (kind, mark) DO UPDATE SET time = excluded.time, pending = TRUE WHERE excluded.pending`,
			t.Kind, []byte(t.Mark), toMillis(time.Now()), pending); err != nil {
			return err
		}
	}
	return nil
}

// Condemned returns the tombstones whose subjects have yet to be erased.
func (r Reader) Condemned(ctx context.Context) ([]Tombstone, error) {
	return all(ctx, r, scanTombstone, "SELECT kind, mark FROM tombstones WHERE pending ORDER BY kind, mark")
}

// TombstonesOf returns a tombstone for each of a session's events that is not retracted, by number.
func (r Reader) TombstonesOf(ctx context.Context, s Record) (map[int]Tombstone, error) {
	tombstones := map[int]Tombstone{}
	_, err := all(ctx, r, func(rows *sql.Rows) (seq int, err error) {
		t := Tombstone{Kind: OfEvent}
		err = rows.Scan(&seq, &t.Mark)
		tombstones[seq] = t
		return seq, err
	}, "SELECT seq, identity FROM events WHERE session = ? AND identity IS NOT NULL", s.Row)
	return tombstones, err
}
