// Package transfer writes a history out as JSON Lines with [Export], and takes one
// in with [Import]. What can be made again, such as the index, is left out.
package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/terminal"
	"github.com/baton/baton/session"
)

// line is one line of an export. It has the member that its type names. A session's lines follow its "about".
type line struct {
	Type string `json:"type"`
	session.Key
	About *session.Session `json:"about,omitempty"`
	// Filed goes with About.
	Filed   *filed           `json:"filed,omitempty"`
	Episode *session.Episode `json:"episode,omitempty"`
	// Number is the episode's, by which snapshots name it.
	Number      int64                `json:"number,omitempty"`
	Work        *session.Work        `json:"work,omitempty"`
	Snapshot    *session.LogEntry    `json:"snapshot,omitempty"`
	Compression *session.Compression `json:"compression,omitempty"`
	Review      *session.Review      `json:"review,omitempty"`
	Report      *session.Report      `json:"report,omitempty"`
	Injection   *session.Injection   `json:"injection,omitempty"`
	Remnant     *session.Remnant     `json:"remnant,omitempty"`
	Event       *session.Event       `json:"event,omitempty"`
	// Identity is the hash by which the event is known again in its transcript.
	Identity []byte `json:"identity,omitempty"`

	Forgotten *store.Forgetting `json:"forgotten,omitempty"`
	Checkout  *store.Checkout   `json:"checkout,omitempty"`
	Memory    *session.Memory   `json:"memory,omitempty"`
	Strike    *session.Strike   `json:"strike,omitempty"`
	Memo      *session.Memo     `json:"memo,omitempty"`
	Member    *store.Admission  `json:"member,omitempty"`
}

// filed is what the store keeps of a session beside its events.
type filed struct {
	Transcript string   `json:"transcript,omitempty"`
	Aliases    []string `json:"aliases,omitempty"`
	Dropped    bool     `json:"dropped,omitempty"`
	// Length counts the numbers of events that are erased too.
	Length int `json:"length,omitempty"`
}

// exporter keeps its first error, and after that writes nothing. It goes on past damage.
type exporter struct {
	store.Reader
	scope  store.Scope
	out    *json.Encoder
	err    error
	damage error
}

// Export writes all that is in scope. That of every project also says what has been forgotten, and who a hub's members are.
func Export(ctx context.Context, r store.Reader, scope store.Scope, w io.Writer) error {
	buffer := bufio.NewWriter(w)
	x := &exporter{scope: scope, out: json.NewEncoder(terminal.JSON(buffer))}
	r = r.PassingOver(x.note)
	x.Reader = r
	x.out.SetEscapeHTML(false)
	sessions, err := r.Sessions(ctx, scope)
	x.note(err)
	for _, s := range sessions {
		if x.err == nil {
			x.session(ctx, s)
		}
	}
	checkouts, err := r.Checkouts(ctx, scope)
	each(x, checkouts, err, func(c *store.Checkout) line { return line{Type: "checkout", Checkout: c} })
	memories, err := r.Memories(ctx, scope, "")
	each(x, memories, err, func(m *session.Memory) line { return line{Type: "memory", Memory: m} })
	strikes, err := r.Strikes(ctx, scope)
	each(x, strikes, err, func(s *session.Strike) line { return line{Type: "strike", Strike: s} })
	memos, err := r.Memos(ctx, scope)
	each(x, memos, err, func(m *store.StoredMemo) line { return line{Type: "memo", Memo: &m.Memo} })
	if scope.AllProjects && scope.Audience == session.OwnerOnly {
		forgettings, err := r.Forgettings(ctx)
		each(x, forgettings, err, func(f *store.Forgetting) line { return line{Type: "forgotten", Forgotten: f} })
		admissions, err := r.Admissions(ctx)
		each(x, admissions, err, func(a *store.Admission) line { return line{Type: "member", Member: a} })
	}
	if x.damage != nil {
		x.damage = fmt.Errorf("the export has all but what cannot be read: %w", x.damage)
	}
	return cmp.Or(x.err, buffer.Flush(), x.damage)
}

func (x *exporter) note(err error) {
	if x.err = cmp.Or(x.err, store.Despite(err)); x.err == nil {
		x.damage = cmp.Or(x.damage, err)
	}
}

func (x *exporter) write(l line) {
	if x.err == nil {
		x.err = x.out.Encode(l)
	}
}

func each[T any](x *exporter, values []T, err error, lineOf func(*T) line) {
	x.note(err)
	for i := range values {
		x.write(lineOf(&values[i]))
	}
}

func (x *exporter) session(ctx context.Context, s store.Record) {
	aliases, err := x.Aliases(ctx, s)
	x.note(err)
	x.write(line{Type: "about", Key: s.Key, About: &s.Session, Filed: &filed{Transcript: s.Transcript, Aliases: aliases, Dropped: s.Dropped, Length: s.LastSeq}})
	numbers, err := x.EpisodeNumbers(ctx, s)
	x.note(err)
	for _, number := range numbers {
		if episode, err := x.Episode(ctx, number); err == nil {
			x.write(line{Type: "episode", Key: s.Key, Episode: &episode, Number: number})
		} else if !errors.Is(err, store.ErrNotFound) {
			x.note(err)
		}
	}
	works, err := x.WorksOf(ctx, x.scope, s)
	each(x, works, err, func(w *session.Work) line { return line{Type: "work", Key: s.Key, Work: w} })
	log, err := x.LogOf(ctx, x.scope, s)
	each(x, log, err, func(e *session.LogEntry) line { return line{Type: "snapshot", Key: s.Key, Snapshot: e} })
	injections, err := x.InjectionsOf(ctx, x.scope, s)
	each(x, injections, err, func(i *store.Injected) line { return line{Type: "injection", Key: s.Key, Injection: &i.Injection} })
	compression, err := x.Compression(ctx, s)
	if x.note(err); compression.Compressor != "" {
		x.write(line{Type: "compression", Key: s.Key, Compression: &compression})
	}
	reports, err := x.Reports(ctx, s)
	reports = slices.DeleteFunc(reports, func(r session.Report) bool { return !x.scope.Covers(r.Whole.Place) })
	each(x, reports, err, func(r *session.Report) line { return line{Type: "report", Key: s.Key, Report: r} })
	review, err := x.ReviewOf(ctx, s)
	if x.note(err); review.Reviewer != "" {
		x.write(line{Type: "review", Key: s.Key, Review: &review})
	}
	remnant, err := store.OrZero(x.Remnant(ctx, s))
	if x.note(err); len(remnant.Branches) > 0 && !slices.ContainsFunc(remnant.Branches, func(w session.Work) bool { return !x.scope.Covers(w.Place) }) {
		x.write(line{Type: "remnant", Key: s.Key, Remnant: &remnant})
	}
	identities, err := x.TombstonesOf(ctx, s)
	x.note(err)
	x.note(x.EventsAndStubs(ctx, x.scope, s, 1, s.LastSeq, func(e session.Event) error {
		x.write(line{Type: "event", Key: s.Key, Event: &e, Identity: []byte(identities[e.Seq].Mark)})
		return x.err
	}))
}
