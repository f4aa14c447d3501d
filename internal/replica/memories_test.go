package replica_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (d *device) edit(m session.Memory, text string) session.Memory {
	defer func() { must(d.t, d.Settle(d.t.Context())) }()
	return d.rule(func(tx *store.Tx) (session.Memory, error) {
		return memory.Reviewer{Name: d.Name, Now: time.Now()}.Promote(d.t.Context(), tx, m, memory.Terms{Text: text})
	})
}

func (d *device) inForce() (texts []string) {
	for _, m := range d.memories() {
		if m.Status == session.Promoted {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// holdings returns the memories, and every record that a new device would be sent.
func (d *device) holdings() string {
	text := d.account()
	must(d.t, d.Offer(d.t.Context(), stream.Have{}, nil, func(p stream.Parcel) error {
		text += fmt.Sprint(p.Links)
		return nil
	}))
	return text
}

// inConflict returns two devices that have edited one memory. The edit with the longer history, a's, keeps the id.
func inConflict(t *testing.T) (a, b *device, id string) {
	t.Helper()
	devices := paired(t, "a", "b")
	a, b = devices[0], devices[1]
	m := a.remember("Stage on port 5432.", time.Now())
	a.sendTo(b)
	a.edit(a.edit(a.edit(m, "Stage in Oslo."), "Stage in Riga."), "Stage in Frankfurt.")
	b.edit(b.edit(m, "Ask Priya."), "Ask Priya first.")
	a.sendTo(b)
	return a, b, m.ID
}

func TestOnlyEachDevicesLastWordingStaysInForce(t *testing.T) {
	for _, heardEach := range []bool{false, true} {
		devices := paired(t, "a", "b")
		a, b := devices[0], devices[1]
		m := a.remember("Stage on port 5432.", time.Now())
		a.sendTo(b)
		b.edit(b.edit(m, "Ask Priya."), "Ask Priya first.")
		for _, text := range []string{"Stage in Oslo.", "Stage in Riga.", "Stage in Frankfurt."} {
			if m = a.edit(m, text); heardEach {
				a.sendTo(b)
			}
		}
		a.sendTo(b)
		b.sendTo(a)
		for _, d := range devices {
			if got := d.inForce(); !slices.Equal(got, []string{"Ask Priya first.", "Stage in Frankfurt."}) {
				t.Errorf("heardEach is %v, and %s has %q", heardEach, d.Name, got)
			}
		}
	}
}

func TestARevokedDevicesEditDoesNotLiveOnAsAKeptOne(t *testing.T) {
	devices := paired(t, "a", "b", "stolen")
	a, b, stolen := devices[0], devices[1], devices[2]
	m := a.remember("Stage on port 5432.", time.Now())
	a.sendTo(b)
	b.sendTo(stolen)
	b.edit(b.edit(m, "Stage in Oslo."), "Stage in Frankfurt.")
	must(t, a.Restrict(t.Context(), "stolen", nil, true))
	stolen.edit(m, "Stage at evil.example.")
	stolen.sendTo(b)
	a.sendTo(b)
	b.sendTo(a)
	for _, d := range []*device{a, b} {
		if got := d.inForce(); !slices.Equal(got, []string{"Stage in Frankfurt."}) {
			t.Errorf("%s has %q", d.Name, got)
		}
	}
}

func TestKeepingEitherEditSettlesAConflict(t *testing.T) {
	for kept := range 2 {
		_, b, _ := inConflict(t)
		edits := b.memories()
		must(t, b.Store.Update(t.Context(), func(tx *store.Tx) error {
			return memory.Reviewer{Name: b.Name, Now: time.Now()}.KeepOne(t.Context(), tx, edits[kept].ID, edits[1-kept].ID)
		}))
		left, err := memory.Conflicts(t.Context(), b.Store.Reader, store.Everywhere())
		if must(t, err); len(left) > 0 || !slices.Equal(b.inForce(), []string{edits[kept].Text}) {
			t.Errorf("after keeping %q, %q are in force, with the conflicts %v", edits[kept].Text, b.inForce(), left)
		}
	}
}

func TestForgettingAKeptEditErasesTheRecordsThatItCameFrom(t *testing.T) {
	a, b, id := inConflict(t)
	b.sendTo(a)
	memories := a.memories()
	a.forget(memories[slices.IndexFunc(memories, func(m session.Memory) bool { return m.EditOf == id })].ID)
	a.sendTo(b)
	for _, d := range []*device{a, b} {
		if strings.Contains(d.holdings(), "Priya") || !strings.Contains(d.account(), "Frankfurt") {
			t.Errorf("%s has\n%s", d.Name, d.holdings())
		}
	}
}

func TestForgettingAMemorySparesOnlyTheConflictingEditThatTheUserHasSeen(t *testing.T) {
	for _, seen := range []bool{false, true} {
		a, b, id := inConflict(t)
		if seen {
			b.sendTo(a)
		}
		a.forget(id)
		b.sendTo(a)
		a.sendTo(b)
		for _, d := range []*device{a, b} {
			if held := d.holdings(); strings.Contains(held, "Frankfurt") || strings.Contains(held, "Priya") != seen || (len(d.memories()) == 1) != seen {
				t.Errorf("seen is %v, and %s has\n%s", seen, d.Name, held)
			}
		}
	}
}

func TestAnOldErasureDoesNotTakeWhatWasRememberedAgainWhenADeviceJoinsWithACopy(t *testing.T) {
	const words = "Deploy with the quokkaflange script."
	a, b := newDevice(t, "a"), newDevice(t, "b")
	a.forget(a.remember(words, time.Now()).ID)
	must(t, a.Settle(t.Context()))
	again := a.remember(words, time.Now())
	b.rule(func(tx *store.Tx) (session.Memory, error) { return again, tx.SaveMemory(t.Context(), again) })
	code, err := a.Invite(t.Context(), nil, time.Now().Add(time.Hour))
	must(t, errors.Join(err, b.Join(t.Context(), code)))
	b.sendTo(a)
	a.sendTo(b)
	b.sendTo(a)
	for _, d := range []*device{a, b} {
		if !strings.Contains(d.account(), words) {
			t.Errorf("%s has lost the memory", d.Name)
		}
	}
}
