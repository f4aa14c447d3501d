package forget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Kind is a sort of thing that can be forgotten.
type Kind string

// The kinds.
const (
	Memory   Kind = "memory"
	Messages Kind = "message"
	Session  Kind = "session"
	Project  Kind = "project"
	Secret   Kind = "secret"
	Contact  Kind = "contact"
)

// Request says what is to be forgotten.
type Request struct {
	// What is a REF, a project's folder, remote or key, or a secret.
	What string
	// Kind may be Project, Secret or Contact. Left empty, it is worked out from What.
	Kind Kind
	// Dir is the folder that a relative path starts from.
	Dir string
}

// ErrNoMatch is returned for a request that names nothing, and whose text is nowhere in the store.
var ErrNoMatch = errors.New("no memory, session, message or project has that name, and no message has that text")

// Plan works out what the request would erase.
func (q Request) Plan(ctx context.Context, r store.Reader, env config.Env) (*Plan, error) {
	if q.What = strings.TrimSpace(strings.TrimPrefix(q.What, "\ufeff")); q.What == "" {
		return nil, errors.New("there is nothing to forget in an empty text")
	}
	p := &Plan{Kind: q.Kind}
	if err := p.name(ctx, r, env, q); err != nil {
		return nil, err
	}
	sv, err := surveyOf(ctx, r, p.tombstones, asker{here: true})
	if err != nil {
		return nil, err
	}
	g, err := r.Graveyard(ctx)
	if err != nil {
		return nil, err
	}
	// What is known for a secret is no mistyped REF, even though the store does not have it.
	if p.Kind == Secret && q.Kind != Secret && g.Secrets.Text(redact.Text(q.What)) == q.What {
		if len(sv.losses)+len(sv.memories)+len(sv.strikes)+sv.consults.count() == 0 {
			return nil, ErrNoMatch
		}
		if q.isOrdinary(env, len(sv.losses)) {
			p.Doubt = "that is no REF, and reads like ordinary text; if it is a secret, say so with --secret"
		}
	}
	return p, p.describe(ctx, sv, env)
}

// name sets the plan's kind and tombstones.
func (p *Plan) name(ctx context.Context, r store.Reader, env config.Env, q Request) error {
	switch q.Kind {
	case Secret:
		return p.nameText(store.OfSecret, q.What)
	case Contact:
		return p.nameContact(ctx, r, q.What)
	case Project:
		found, err := p.nameProject(ctx, r, env, q)
		if err == nil && !found {
			err = fmt.Errorf("no history is filed under %s; give a project's folder, remote or key", q.What)
		}
		return err
	}
	if strings.HasPrefix(q.What, "contact:") || strings.Contains(q.What, ":direct:") {
		if p.nameContact(ctx, r, q.What) == nil {
			return nil
		}
	}
	if m, err := r.Memory(ctx, store.Everywhere(), q.What); !errors.Is(err, store.ErrNotFound) {
		return cmp.Or(err, p.nameMemory(ctx, r, m))
	}
	if c, err := r.Consultation(ctx, store.Everywhere(), q.What); !errors.Is(err, store.ErrNotFound) {
		p.Kind, p.Name, p.tombstones = Session, c.ID, []store.Tombstone{store.SessionTombstone(store.OfSession, c.Key())}
		return err
	}
	target, err := search.Resolve(ctx, r, store.Everywhere(), q.What)
	if !errors.Is(err, search.ErrUnknownRef) {
		if err != nil {
			return err
		}
		return p.nameTarget(ctx, r, env, target, q.What)
	}
	if found, err := p.nameProject(ctx, r, env, q); err != nil || found {
		return err
	}
	// Taken for a secret, a contact's name would go and all that they said would stay.
	if err := p.nameContact(ctx, r, q.What); !errors.Is(err, errNoContact) {
		return err
	}
	if p.Kind = Secret; p.nameText(store.OfSecret, q.What) != nil {
		return ErrNoMatch
	}
	return nil
}

func (p *Plan) nameText(kind store.TombstoneKind, text string) error {
	marks, err := redact.Marks(text)
	for _, mark := range marks {
		p.tombstones = append(p.tombstones, store.Tombstone{Kind: kind, Mark: string(mark)})
	}
	return err
}

func (p *Plan) nameMemory(ctx context.Context, r store.Reader, m session.Memory) error {
	// A few words, such as "Use pnpm", are said in many places that are no copies.
	const distinctive = 20
	g, graveyardErr := r.Graveyard(ctx)
	unseen, err := unseenEdits(ctx, r, m)
	if err = errors.Join(graveyardErr, err); err != nil {
		return err
	}
	p.Kind, p.Name, p.tombstones = Memory, m.ID, append([]store.Tombstone{g.Memory(m.Text), {Kind: store.OfSubject, Mark: m.ID}}, unseen...)
	if text := strings.TrimRight(m.Text, ".!"); len(text) >= distinctive {
		return p.nameText(store.OfWords, text)
	}
	return nil
}

func (p *Plan) nameProject(ctx context.Context, r store.Reader, env config.Env, q Request) (found bool, err error) {
	keys, err := r.ProjectsCalled(ctx, q.What)
	if err != nil {
		return false, err
	}
	checkout := ""
	if len(keys) == 0 {
		named := project.Named(q.Dir, env.Expand(q.What))
		// Any mistyped word is a path inside the current project, and must not name it.
		if path := project.RealPath(q.path(env)); named.Root != "" && named.Root != path && (q.Kind != Project || !safefile.Exists(path)) {
			return false, nil
		}
		checkout, keys = named.Checkout(), named.Keys()
	}
	scope, err := r.ScopeOf(ctx, checkout, keys)
	for _, key := range scope.Projects {
		known, err := r.ProjectsCalled(ctx, key)
		if err != nil {
			return false, err
		}
		name, err := r.ProjectName(ctx, key)
		if err != nil {
			return false, err
		}
		if len(known) > 0 {
			p.Kind, p.Name, found = Project, cmp.Or(p.Name, name, key), true
		}
	}
	for _, key := range scope.Projects {
		if found {
			p.tombstones = append(p.tombstones, store.Tombstone{Kind: store.OfProject, Mark: key})
		}
	}
	return found, err
}

func (q Request) path(env config.Env) string {
	if path := env.Expand(q.What); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(q.Dir, q.What)
}

// isOrdinary reports whether a text that some sessions have is more likely a slip than a secret.
func (q Request) isOrdinary(env config.Env, sessions int) bool {
	const shortest, longestWord, mostSessions = 8, 9, 3
	onlyWords := !strings.ContainsFunc(q.What, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
	return len(q.What) < shortest || safefile.Exists(q.path(env)) || onlyWords && (len(q.What) <= longestWord || sessions > mostSessions)
}
