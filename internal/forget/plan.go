package forget

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Plan is what a request would erase. It never holds a secret that was given to it.
type Plan struct {
	Kind Kind `json:"kind"`
	// Name is the REF or the project, and empty for a secret.
	Name string `json:"name"`
	// Doubt says why the request may be a slip. Such a plan is to be done only if a person has read it.
	Doubt    string       `json:"doubt,omitempty"`
	Sessions []SessionCut `json:"sessions"`
	// Memories has proposals too.
	Memories []MemoryCut `json:"memories"`
	Strikes  int         `json:"strikes"`
	// Consults counts the live consultations that lose something, and the roles' decisions and messages that go.
	Consults int `json:"consults"`
	// Repeats are the REFs of the messages that stay, though they quote one that goes.
	Repeats []string `json:"repeats"`
	// Docs are the solution docs that hold what goes, which baton leaves to the user.
	Docs []string `json:"docs"`
	AgentFiles

	tombstones []store.Tombstone
}

// SessionCut is what one session loses.
type SessionCut struct {
	session.Key
	Ref   string    `json:"ref"`
	Ended time.Time `json:"ended,omitzero"`
	Whole bool      `json:"whole"`
	// Erased is the number of its events that go, and Redacted of those that lose only a secret.
	Erased   int `json:"erased"`
	Redacted int `json:"redacted"`
	// Opening is the start of the first thing that goes, so that the user can tell what it is.
	Opening string `json:"-"`
}

// MemoryCut is a memory or a proposal that goes.
type MemoryCut struct {
	Ref     string               `json:"ref"`
	Status  session.MemoryStatus `json:"status"`
	Opening string               `json:"-"`
}

func (p *Plan) describe(ctx context.Context, sv *survey, env config.Env) (err error) {
	p.Sessions, p.Memories, p.Strikes, p.Repeats = []SessionCut{}, []MemoryCut{}, len(sv.strikes), []string{}
	p.Consults, p.Docs = sv.consults.count(), sv.docsHolding(env.Home)
	for _, m := range sv.memories {
		// A piece of the secret may be in it.
		if p.Kind == Secret {
			m.Text = ""
		}
		p.Memories = append(p.Memories, MemoryCut{Ref: m.ID, Status: m.Status, Opening: opening(m.Text)})
	}
	for _, l := range sv.inOrder() {
		cut := SessionCut{Key: l.Key, Ref: l.Ref(), Ended: l.Ended, Whole: l.whole, Erased: len(l.erased), Redacted: len(l.reworded)}
		if l.whole {
			cut.Erased, cut.Redacted = l.LastSeq, 0
		}
		if p.Kind == Messages || p.Kind == Session && l.whole {
			if err := p.read(ctx, sv, l, &cut); err != nil {
				return err
			}
		}
		// The kin of a session lose nothing of their own, unless their title or path has the secret.
		if record := l.Record; cut.Erased+cut.Redacted > 0 || sv.holds(&record) {
			sv.secrets.Hide(&cut)
			p.Sessions = append(p.Sessions, cut)
		}
	}
	p.AgentFiles, err = sv.agentFiles(ctx, env)
	return err
}

// read finds the words that go first, and the messages that stay and repeat some.
func (p *Plan) read(ctx context.Context, sv *survey, l *loss, cut *SessionCut) error {
	return sv.Events(ctx, store.Everywhere(), l.Record, 1, l.LastSeq, func(e session.Event) error {
		if goes := l.whole || l.erased[e.Seq]; goes && cut.Opening == "" {
			cut.Opening = opening(e.Searchable())
		} else if !goes && sv.said.quotedIn(e.Searchable(), time.Now()) {
			p.Repeats = append(p.Repeats, fmt.Sprintf("%s:%d", l.Ref(), e.Seq))
		}
		return nil
	})
}

func opening(text string) string {
	return prose.Clip(strings.Join(strings.Fields(prose.Head(text, 400)), " "), 70)
}
