package memory

import (
	"context"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Conflict is two edits of one memory, made on devices that did not know of each other's.
// Both are in force until a person rules.
type Conflict struct {
	First  session.Memory `json:"first"`
	Second session.Memory `json:"second"`
}

// IDFor returns the id under which a concurrent edit of m is kept. It is the same on every device.
func IDFor(m session.Memory) string { return idPrefix + session.Hash(m.ID, m.Project, m.Text)[:8] }

// Conflicts returns those of a scope, oldest first.
func Conflicts(ctx context.Context, r store.Reader, scope store.Scope) ([]Conflict, error) {
	memories, err := r.Memories(ctx, scope, session.Promoted)
	conflicts, heirs := []Conflict{}, map[string][]session.Memory{}
	for _, m := range slices.Backward(memories) {
		met := map[string]bool{m.ID: true} // a kept edit may also supersede the memory that it came from
		for _, origin := range slices.Concat([]string{m.ID, m.EditOf}, m.Supersedes) {
			for _, other := range heirs[origin] {
				apart := m.Device != other.Device || m.EditOf == origin || other.EditOf == origin
				if apart && !met[other.ID] && !slices.Contains(m.Beside, other.ID) && !slices.Contains(other.Beside, m.ID) {
					conflicts, met[other.ID] = append(conflicts, Conflict{other, m}), true
				}
			}
			if origin != "" {
				heirs[origin] = append(heirs[origin], m)
			}
		}
	}
	return conflicts, err
}

// Describe returns a conflict for reading.
func (c Conflict) Describe() string {
	text := "One memory was edited on two devices, and both edits are in force:\n"
	for i, m := range []session.Memory{c.First, c.Second} {
		text += fmt.Sprintf("  %d. %s (%s, by %s%s)\n", i+1, m.Text, m.ID, m.Reviewer, onDevice(m))
	}
	return text
}

// KeepBoth settles a conflict by letting both memories stay.
func KeepBoth(ctx context.Context, tx *store.Tx, c Conflict) error {
	m, err := Find(ctx, tx.Reader, store.Everywhere(), c.Second.ID)
	if err != nil {
		return err
	}
	m.Beside = append(m.Beside, c.First.ID)
	return tx.SaveMemory(ctx, m)
}

// KeepOne settles a conflict by letting one memory supersede the other.
func (p Reviewer) KeepOne(ctx context.Context, tx *store.Tx, kept, other string) error {
	m, err := Find(ctx, tx.Reader, store.Everywhere(), kept)
	if err != nil {
		return err
	}
	// It may be listed as superseding the other already, which was edited meanwhile.
	m.Supersedes = slices.DeleteFunc(m.Supersedes, func(id string) bool { return id == other })
	_, err = p.Promote(ctx, tx, m, Terms{Supersedes: []string{other}})
	return err
}

func onDevice(m session.Memory) string {
	if m.Device == "" {
		return ""
	}
	return " on " + m.Device
}
