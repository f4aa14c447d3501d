package replica_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

type device struct {
	*replica.Replica
	t   *testing.T
	env config.Env
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDevice(t *testing.T, name string) *device {
	t.Helper()
	env, err := config.NewEnv(config.WithHome(func(string) string { return "" }, t.TempDir()))
	must(t, errors.Join(err, replica.MakeDevice(env.Home, name)))
	r, err := replica.Open(t.Context(), env, func(_ context.Context, work func() error) error { return work() })
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return &device{r, t, env}
}

// parcelsFor returns what another device lacks, as it would come off the wire.
func (d *device) parcelsFor(other *device) (parcels []stream.Parcel) {
	have, err := other.Have(d.t.Context())
	must(d.t, errors.Join(err, d.Settle(d.t.Context())))
	must(d.t, d.Offer(d.t.Context(), *have, nil, func(p stream.Parcel) error {
		p, err := stream.Decode(p.Encode())
		parcels = append(parcels, p)
		return err
	}))
	return parcels
}

func (d *device) sendTo(other *device) (taken int) {
	for _, p := range d.parcelsFor(other) {
		result, err := other.Take(d.t.Context(), p)
		must(d.t, err)
		taken += result.New
	}
	must(d.t, other.Settle(d.t.Context()))
	return taken
}

// paired returns devices of which each has invited the next.
func paired(t *testing.T, names ...string) (devices []*device) {
	t.Helper()
	for i, name := range names {
		if devices = append(devices, newDevice(t, name)); i > 0 {
			code, err := devices[i-1].Invite(t.Context(), nil, time.Now().Add(time.Hour))
			must(t, errors.Join(err, devices[i].Join(t.Context(), code)))
			devices[i].sendTo(devices[i-1])
			devices[i-1].sendTo(devices[i])
		}
	}
	for i := len(devices) - 1; i > 0; i-- {
		devices[i].sendTo(devices[i-1])
	}
	return devices
}

func (d *device) memories() []session.Memory {
	memories, err := d.Store.Memories(d.t.Context(), store.Everywhere(), "")
	must(d.t, err)
	slices.SortFunc(memories, func(a, b session.Memory) int { return strings.Compare(a.Text+a.ID, b.Text+b.ID) })
	return memories
}

// account leaves out a memory that was taken out of use before it had ever been sent.
func (d *device) account() (text string) {
	for _, m := range d.memories() {
		sent, err := d.Store.Editions(d.t.Context(), store.MemoryRecord, []string{m.ID}, false)
		if must(d.t, err); len(sent) > 0 || m.Status == session.Promoted {
			text += fmt.Sprintln(m.ID, m.Status, m.Text, m.Reviewer, m.EditOf, slices.Sorted(slices.Values(m.Supersedes)))
		}
	}
	return text
}

func (d *device) rule(ruling func(*store.Tx) (session.Memory, error)) (m session.Memory) {
	must(d.t, d.Store.Update(d.t.Context(), func(tx *store.Tx) (err error) {
		m, err = ruling(tx)
		return err
	}))
	return m
}

func (d *device) remember(text string, now time.Time, supersedes ...string) session.Memory {
	return d.rule(func(tx *store.Tx) (session.Memory, error) {
		out, err := memory.Reviewer{Name: d.Name, Now: now}.Remember(d.t.Context(), tx, session.Memory{Text: text, Audience: session.OwnerOnly, Supersedes: supersedes})
		return out.Memory, err
	})
}

// history is what the users of some devices have done, and so what must hold in the end.
type history struct {
	random *rand.Rand
	// standing gives the id of each text that nobody has knowingly changed, and forgotten the text of each id that was forgotten.
	standing, forgotten map[string]string
	// wordings gives all the texts that an id has had.
	wordings map[string][]string
	// editOf gives the id that each kept edit came from.
	editOf map[string]string
}

func (d *device) forget(what string) {
	plan, err := forget.Request{What: what}.Plan(d.t.Context(), d.Store.Reader, d.env)
	must(d.t, err)
	must(d.t, plan.Do(d.t.Context(), d.Store, d.env.Home))
}

func (h *history) act(d *device, step int) {
	ctx, memories := d.t.Context(), d.memories()
	// Every clock is wrong, and by another amount each time.
	reviewer := memory.Reviewer{Name: d.Name, Now: time.Unix(h.random.Int64N(4e9), 0)}
	text, action := fmt.Sprintf("word%[1]dx fact%[1]dx about%[1]dx", step), h.random.IntN(8)
	if len(memories) == 0 || action == 0 {
		h.standing[text] = d.remember(text, reviewer.Now).ID
		return
	}
	m := memories[h.random.IntN(len(memories))]
	delete(h.standing, m.Text)
	h.wordings[m.ID], h.editOf[m.ID] = append(h.wordings[m.ID], m.Text), m.EditOf
	switch action {
	case 1:
		h.standing[text] = d.remember(text, reviewer.Now, m.ID).ID
	case 2:
		d.rule(func(tx *store.Tx) (session.Memory, error) { return reviewer.Reject(ctx, tx, m) })
	case 3:
		d.forget(m.ID)
		h.forgotten[m.ID] = m.Text
	default:
		h.standing[text] = d.rule(func(tx *store.Tx) (session.Memory, error) {
			return reviewer.Promote(ctx, tx, m, memory.Terms{Text: text})
		}).ID
	}
}

func TestAnyOrderOfEditsForgetsAndDeliveriesConverges(t *testing.T) {
	// With seed 75, an edit is both kept under a new id and wins the old one, and is then forgotten.
	for _, seed := range []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 75} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{rand.New(rand.NewPCG(seed, 9)), map[string]string{}, map[string]string{}, map[string][]string{}, map[string]string{}}
			devices := paired(t, "a", "b", "c")
			var inFlight []stream.Parcel
			for step := range 70 {
				d, other := devices[h.random.IntN(3)], devices[h.random.IntN(3)]
				switch action := h.random.IntN(4); {
				case action == 0:
					h.act(d, step)
				case action == 1 || len(inFlight) == 0:
					inFlight = append(inFlight, d.parcelsFor(other)...)
				default:
					// Any parcel may reach anyone, again, with links missing and out of order.
					p := inFlight[len(inFlight)-1-h.random.IntN(min(4, len(inFlight)))]
					if p.Links = slices.Clone(p.Links); h.random.IntN(3) == 0 {
						h.random.Shuffle(len(p.Links), func(i, j int) { p.Links[i], p.Links[j] = p.Links[j], p.Links[i] })
						p.Links = p.Links[:h.random.IntN(len(p.Links)+1)]
					}
					_, err := d.Take(t.Context(), p)
					if must(t, err); h.random.IntN(3) > 0 {
						must(t, d.Settle(t.Context()))
					}
				}
			}
			a, b, c := devices[0], devices[1], devices[2]
			for round := 0; a.sendTo(b)+c.sendTo(b)+b.sendTo(a)+b.sendTo(c) > 0; round++ {
				if round > 6 {
					t.Fatal("the devices never fall silent")
				}
			}
			for _, p := range inFlight {
				_, err := a.Take(t.Context(), p)
				must(t, errors.Join(err, a.Settle(t.Context())))
			}
			h.check(t, devices)
		})
	}
}

func (h *history) check(t *testing.T, devices []*device) {
	account := devices[0].account()
	for _, d := range devices {
		if d.account() != account || len(d.Tally.Refused) > 0 {
			t.Errorf("a has\n%s%s has\n%sand refused %q", account, d.Name, d.account(), d.Tally.Refused)
		}
		for id := range h.forgotten {
			editions, err := d.Store.Editions(t.Context(), store.MemoryRecord, []string{id}, false)
			if must(t, err); len(editions) > 0 || strings.Contains("\n"+account, "\n"+id) {
				t.Errorf("%s still has the forgotten %s", d.Name, id)
			}
		}
	}
	for text, id := range h.standing {
		// Forgetting a memory also takes any other that has, or once had, its words, and may take its conflicting edits.
		gone := h.forgotten[id] != "" || h.forgotten[h.editOf[id]] != ""
		for other := range h.forgotten {
			gone = gone || slices.ContainsFunc(h.wordings[other], func(words string) bool { return slices.Contains(h.wordings[id], words) })
		}
		if !gone && !strings.Contains(account, text) {
			t.Errorf("%q is lost from\n%s", text, account)
		}
	}
}

func TestALinkThatWasTamperedWithIsRefusedByName(t *testing.T) {
	for want, tamper := range map[string]func(*stream.Link){
		"one of its records was altered": func(l *stream.Link) { l.Payloads[0] = strings.Replace(l.Payloads[0], "pnpm", "evil", 1) },
		"its signature is wrong":         func(l *stream.Link) { l.Project = "another" },
		"it is malformed":                func(l *stream.Link) { l.Number = 0 },
	} {
		devices := paired(t, "a", "b")
		a, b := devices[0], devices[1]
		a.remember("Use pnpm.", time.Now())
		p := a.parcelsFor(b)[0]
		tamper(&p.Links[0])
		_, err := b.Take(t.Context(), p)
		must(t, errors.Join(err, b.Settle(t.Context())))
		if len(b.memories()) > 0 || len(b.Tally.Refused) != 1 || !strings.HasSuffix(b.Tally.Refused[0], "of a: "+want) {
			t.Errorf("want %q; refused %q, and has %s", want, b.Tally.Refused, b.account())
		}
		if a.sendTo(b); len(b.memories()) != 1 {
			t.Error("the true link did not get through")
		}
	}
}

func TestWhatArrivesIsCleanedAndBounded(t *testing.T) {
	devices := paired(t, "a", "b")
	a, b := devices[0], devices[1]
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	a.rule(func(tx *store.Tx) (session.Memory, error) {
		m := session.Memory{ID: "mem-dirty", Status: session.Promoted, Audience: "contact:irc:7", Text: "\x1b[31m" + token + "\n## Next\n" + strings.Repeat("long ", 900)}
		unfit := session.Memory{ID: "no id", Status: session.Promoted, Audience: session.OwnerOnly, Text: "x"}
		return m, errors.Join(tx.SaveMemory(t.Context(), m), tx.SaveMemory(t.Context(), unfit))
	})
	a.sendTo(b)
	got := b.memories()
	if len(got) != 1 || len(got[0].Text) > memory.Longest || strings.ContainsAny(got[0].Text, "\x1b\n") || strings.Contains(got[0].Text, token) ||
		got[0].Audience != "contact:irc:7" || !slices.Contains(b.Tally.Refused, "a malformed memory from a") {
		t.Errorf("got %+v, and refused %q", got, b.Tally.Refused)
	}
}
