package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Reviewer is a person at work on the memories. Only a front end that knows a
// person to be there may make one.
type Reviewer struct {
	Name string
	Now  time.Time
	// Only, if set, is all that they may rule on.
	Only *store.Scope
}

// ErrBeyondReach is returned to a reviewer of some projects for a ruling that would hold in all.
var ErrBeyondReach = errors.New("a memory for every project takes the review right in all of them")

func (p Reviewer) reach() store.Scope { return *cmp.Or(p.Only, new(store.Everywhere())) }

// Terms are those on which a proposal is accepted.
type Terms struct {
	// Text, if set, takes the place of the proposal's.
	Text string
	// Global makes it hold in every project.
	Global bool
	// Supersedes lists the memories that it replaces.
	Supersedes []string
	// TakeOffer adds to those the ones that it seems to contradict.
	TakeOffer bool
}

// Find returns the memory that a REF names.
func Find(ctx context.Context, r store.Reader, scope store.Scope, ref string) (session.Memory, error) {
	m, err := r.Memory(ctx, scope, ref)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("no memory is called %q; baton memories and baton review list them", ref)
	}
	return m, err
}

// Rivals returns the memories that m, if promoted, may take the place of.
func Rivals(ctx context.Context, r store.Reader, m session.Memory) ([]session.Memory, error) {
	others, err := neighbours(ctx, r, m)
	return rivals(m, others), err
}

// Remember stores the reviewer's own words as a memory. Besides those that it is
// said to supersede, it replaces any that say the same, or plainly the opposite.
func (p Reviewer) Remember(ctx context.Context, tx *store.Tx, m session.Memory) (Outcome, error) {
	terms := Terms{Supersedes: m.Supersedes}
	m.Author = p.Name
	m, err := drafted(m, p.Now)
	if err != nil {
		return Outcome{}, err
	}
	others, err := neighbours(ctx, tx.Reader, m)
	if err != nil {
		return Outcome{}, err
	}
	stance := prose.StanceOf(m.Text)
	for _, other := range others {
		switch theirs := prose.StanceOf(other.Text); {
		case other.Status != session.Promoted || !asWide(m, other):
		case other.Text == m.Text:
			m = other
		case stance.Same(theirs), stance.Denies(theirs):
			terms.Supersedes = append(terms.Supersedes, other.ID)
		}
	}
	known := m.Status == session.Promoted
	m, err = p.Promote(ctx, tx, m, terms)
	return Outcome{Memory: m, Known: known}, err
}

// Promote makes a memory of a proposal, or of one that was rejected or superseded.
func (p Reviewer) Promote(ctx context.Context, tx *store.Tx, m session.Memory, terms Terms) (session.Memory, error) {
	if (terms.Global || m.Project == "") && !p.reach().AllProjects {
		return m, ErrBeyondReach
	}
	text, err := sayable(ctx, tx, cmp.Or(terms.Text, m.Text))
	if err != nil {
		return m, err
	}
	before := m
	// A team is told whose words a memory is.
	if p.Only != nil && m.Status == session.Promoted && text != m.Text {
		m.Author = p.Name
	}
	if text != m.Text || terms.Global && m.Project != "" {
		m.Offered, m.Text, m.LoadedBy = append(m.Offered, m.Text), text, nil
	}
	if terms.Global {
		m.Project = ""
	}
	if m.Status != session.Promoted {
		m.Supersedes = []string{}
	}
	if terms.TakeOffer && m.Status != session.Promoted {
		offered, err := Rivals(ctx, tx.Reader, m)
		if terms.Supersedes = append(ids(offered), terms.Supersedes...); err != nil {
			return m, err
		}
	}
	for _, id := range terms.Supersedes {
		if id == m.ID || slices.Contains(m.Supersedes, id) {
			continue
		}
		old, err := Find(ctx, tx.Reader, p.reach(), id)
		if old.Status = session.Superseded; err == nil {
			err = tx.SaveMemory(ctx, old)
		}
		if err != nil {
			return m, err
		}
		m.Supersedes = append(m.Supersedes, id)
	}
	if err := absorbProposals(ctx, tx, &m); err != nil {
		return m, err
	}
	if len(m.Offered) > len(before.Offered) || len(m.Supersedes) > len(before.Supersedes) || !p.hasRuled(m, session.Promoted) {
		m.Status, m.Reviewer, m.Reviewed = session.Promoted, p.Name, p.Now.UTC()
	}
	return m, errors.Join(tx.SaveMemory(ctx, m), restoreLine(ctx, tx, m.ID))
}

// hasRuled reports whether a ruling would only repeat the reviewer's own, as a retry does. Sync takes a new time for a new ruling.
func (p Reviewer) hasRuled(m session.Memory, status session.MemoryStatus) bool {
	return m.Status == status && m.Reviewer == p.Name
}

// absorbProposals spares the reviewer those that a memory has made needless.
func absorbProposals(ctx context.Context, tx *store.Tx, m *session.Memory) error {
	others, err := neighbours(ctx, tx.Reader, *m)
	stance := prose.StanceOf(m.Text)
	for _, other := range others {
		if err == nil && other.Status == session.Proposed && (m.Project == "" || other.Project != "") && prose.StanceOf(other.Text).Repeats(stance) {
			m.Sources, other.Status = withSources(m.Sources, other.Sources), session.Superseded
			err = tx.SaveMemory(ctx, other)
		}
	}
	return err
}

// Reject turns a proposal down for good, or takes a memory out of use.
func (p Reviewer) Reject(ctx context.Context, tx *store.Tx, m session.Memory) (session.Memory, error) {
	if m.Status == session.Proposed {
		m.Supersedes = []string{}
	}
	if !p.hasRuled(m, session.Rejected) {
		m.Status, m.Reviewer, m.Reviewed = session.Rejected, p.Name, p.Now.UTC()
	}
	return m, errors.Join(tx.SaveMemory(ctx, m), restoreLine(ctx, tx, m.ID))
}

// Reviewable returns the ids of all that a review of a session would cover now.
func Reviewable(ctx context.Context, r store.Reader, s store.Record) (ids []string, err error) {
	works, err := r.WorksOf(ctx, store.Everywhere(), s)
	// A teammate's index line is not made from the snapshots.
	if err == nil && len(works) > 0 && works[0].Member != "" {
		out, _, outlineErr := ingest.Stored(r, store.Everywhere()).Outline(ctx, s.Key)
		works, err = append(works, out.Whole), outlineErr
	}
	for _, w := range works {
		ids = append(ids, w.Reviewable()...)
	}
	return ids, err
}

// Approve marks a session's snapshots, as they now stand, as reviewed.
func (p Reviewer) Approve(ctx context.Context, tx *store.Tx, s store.Record) error {
	works, err := tx.WorksOf(ctx, store.Everywhere(), s)
	if err != nil {
		return err
	} else if len(works) == 0 {
		return fmt.Errorf("session %s has no snapshot to review", s.Ref())
	}
	review := session.Review{Reviewer: p.Name, Time: p.Now.UTC()}
	if review.Items, err = Reviewable(ctx, tx.Reader, s); err != nil {
		return err
	}
	if earlier, err := tx.ReviewOf(ctx, s); err != nil || earlier.Reviewer == p.Name && slices.Equal(earlier.Items, review.Items) {
		return err
	}
	return errors.Join(tx.SaveReview(ctx, s, review), tx.SetStage(ctx, s.Key, store.Archived))
}
