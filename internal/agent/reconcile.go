package agent

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/baton/baton/session"
)

// Substance returns what an event says, apart from when, where and under which id.
func Substance(e session.Event) string {
	tool, _ := json.Marshal(e.Tool) // it holds only strings
	kind := string(e.Kind)
	if e.Interim {
		kind += " interim"
	}
	return kind + "\x00" + e.Text + "\x00" + string(tool)
}

// Identities returns those that a part retracts, and those of its events.
func (p *Part) Identities() []string {
	identities := slices.Clone(p.Retract)
	for _, e := range p.Events {
		identities = append(identities, cmp.Or(e.Identity, e.ID))
	}
	return identities
}

// Reconcile turns a whole part into the changes that it makes to the stored
// events of its session. seqs has the number of each of [Part.Identities] that is stored.
//
// From the first event that has changed, all are revised, so that they keep their
// order. An event that says the same as a stored one whose row is gone has only
// been written anew, and is dropped.
func (p *Part) Reconcile(stored []session.Event, seqs map[string]int) {
	named := map[int]bool{}
	for _, seq := range seqs {
		named[seq] = true
	}
	bySeq, gone := map[int]session.Event{}, map[string]int{}
	for _, e := range stored {
		if bySeq[e.Seq] = e; !named[e.Seq] {
			gone[Substance(e)]++
		}
	}
	var changes []session.Event
	revising, met := false, map[string]bool{}
	for _, e := range p.Events {
		identity, substance := cmp.Or(e.Identity, e.ID), Substance(e)
		if met[identity] {
			continue // of two with one identity the store keeps the first, which the second must not revise
		}
		met[identity] = true
		old, isStored := bySeq[seqs[identity]]
		revising = revising || isStored && Substance(old) != substance
		switch {
		case isStored && revising:
			e.Dir, e.Branch = cmp.Or(e.Dir, old.Dir), cmp.Or(e.Branch, old.Branch)
			p.Retract, changes = append(p.Retract, identity), append(changes, e)
		case isStored:
		case gone[substance] > 0:
			gone[substance]--
		default:
			changes = append(changes, e)
		}
	}
	p.Events = changes
}
