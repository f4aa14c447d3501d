package handoff

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Composing a handoff costs more with each session on the branch, and a start
// has only milliseconds. So the result is saved with each fact that went into it,
// and is served again for as long as all those facts read the same.

// saved is the handoff that a session starting in one folder gets.
type saved struct {
	Text, Objective string
	// Named are the sessions that Text gives with their ages, the lead first.
	Named  []mention
	Latest time.Time
	Facts  []fact
	// Written is when the ages were counted, and Expires when a carried item next runs out.
	Written, Expires time.Time

	// unsound is set if git could not be asked, or a fact could not be read or has a secret in its name.
	unsound bool
}

type mention struct {
	session.Key
	Ended time.Time
}

// fact is something that a handoff rests on, as it read at the time.
type fact struct {
	Kind  factKind
	Name  string
	Until time.Time `json:",omitzero"`
	// Hash stands for the value, which comes from git and is not redacted.
	Hash string
}

type factKind string

const (
	worksOfBranch   factKind = "works" // its snapshots up to Until
	lineageOfBranch factKind = "lineage"
	tipsOfBranch    factKind = "tips"
	stateOfFile     factKind = "file"
	branchesGone    factKind = "gone"
	endsInPause     factKind = "paused" // of a transcript whose last turn has no reply
)

func (d *Desk) read(ctx context.Context, f fact) (string, error) {
	switch f.Kind {
	case worksOfBranch:
		return d.View.Revision(ctx, d.View.Scope, store.WorkQuery{Branches: d.Names(f.Name), Until: f.Until}, d.Self)
	case lineageOfBranch:
		lineage := d.Project.Lineage(f.Name)
		return fmt.Sprint(lineage.FormerNames, lineage.Parent, lineage.Created.Unix()), nil
	case tipsOfBranch:
		return d.Project.BranchTip(f.Name) + " " + d.Project.RemoteTip(f.Name), nil
	case stateOfFile:
		return d.fileState(f.Name), nil
	case endsInPause:
		paused, err := d.lastWrittenInPause(f.Name)
		return fmt.Sprint(paused), err
	case branchesGone:
		gone, err := d.goneBranches(ctx)
		return strings.Join(gone, " "), err
	}
	return "", fmt.Errorf("no fact is of the kind %q", f.Kind)
}

// restOn notes a fact for the handoff that is being saved, if one is. It is
// called before the fact is used, so that a change in between is not missed.
func (d *Desk) restOn(ctx context.Context, f fact) {
	if d.saving == nil {
		return
	}
	value, err := d.read(ctx, f)
	if f.Hash = session.Hash(value); err != nil || ingest.Clean(f.Name) != f.Name {
		d.saving.unsound = true
	} else if !slices.Contains(d.saving.Facts, f) {
		d.saving.Facts = append(d.saving.Facts, f)
	}
}

func (d *Desk) restOnWorks(ctx context.Context, branch string, until time.Time) {
	d.restOn(ctx, fact{Kind: lineageOfBranch, Name: branch})
	d.restOn(ctx, fact{Kind: worksOfBranch, Name: branch, Until: until})
}

// expireAt notes that the handoff that is being saved will read differently after a time.
func (d *Desk) expireAt(t time.Time) {
	if s := d.saving; s != nil && t.After(d.Now) && (s.Expires.IsZero() || t.Before(s.Expires)) {
		s.Expires = t
	}
}

func (d *Desk) savedPath() string {
	p := d.Project
	return filepath.Join(d.Home.Handoffs(), p.Key, session.Hash(p.Root, d.subfolder(), p.Branch(), p.DefaultBranch())+".json")
}

// opening returns the handoff for a session that starts here: the saved one if that still holds.
func (d *Desk) opening(ctx context.Context) (saved, error) {
	if d.chat != nil {
		return d.chatOpening(ctx)
	}
	ahead, err := d.View.IsAhead(ctx)
	if err != nil {
		return saved{}, err
	}
	path := d.savedPath()
	var s saved
	if text, sound := readSealed(path); sound && !ahead && json.Unmarshal([]byte(text), &s) == nil && d.holds(ctx, s) {
		if s = s.at(d.Now); Cap.holds(s.Text) {
			return s, nil
		}
	}
	if s, _, err = d.compose(ctx, d.Project.Branch()); err != nil {
		return s, err
	}
	if data, err := json.Marshal(s); err == nil && !ahead && !s.unsound {
		_ = safefile.Write(path, seal.On(string(data))) // without it, the next start composes its own
	}
	return s, nil
}

// compose returns a branch's handoff, and the same as it is saved.
func (d *Desk) compose(ctx context.Context, branch string) (saved, Handoff, error) {
	s := saved{Written: d.Now}
	d.saving = &s
	h, err := d.Branch(ctx, branch, Cap)
	d.saving = nil
	if s.Text, s.Latest = h.Text, h.Latest; h.Lead != nil {
		s.Objective = h.Lead.Objective
	}
	return s, h, err
}

func (d *Desk) holds(ctx context.Context, s saved) bool {
	if len(s.Facts) == 0 || !s.Expires.IsZero() && d.Now.After(s.Expires) {
		return false
	}
	return !slices.ContainsFunc(s.Facts, func(f fact) bool {
		value, err := d.read(ctx, f)
		return err != nil || session.Hash(value) != f.Hash
	})
}

// at returns the handoff with its ages brought up to date.
func (s saved) at(now time.Time) saved {
	for _, m := range s.Named {
		s.Text = strings.Replace(s.Text, m.text(s.Written), m.text(now), 1)
	}
	s.Written = now
	return s
}

// text is the start of a byline.
func (m mention) text(now time.Time) string {
	return fmt.Sprintf("%s %s (session %s", m.Agent, Age(m.Ended, now), short(m.Ref()))
}

// mention notes that the handoff that is being saved names a piece of work.
func (d *Desk) mention(w session.Work) {
	if d.saving != nil {
		d.saving.Named = append(d.saving.Named, mention{w.Key, w.Ended})
	}
}
