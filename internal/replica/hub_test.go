package replica_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

const shop, till = "aaaaaaaaaaaaaaaa", "bbbbbbbbbbbbbbbb"

// hub is a store that answers members within the test's process.
type hub struct{ *device }

func unpaired(t *testing.T, name string) *device {
	t.Helper()
	env, err := config.NewEnv(config.WithHome(func(string) string { return "" }, t.TempDir()))
	must(t, err)
	r, err := replica.OpenAny(t.Context(), env, func(_ context.Context, work func() error) error { return work() })
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	r.Name = name
	return &device{r, t, env}
}

func member(name string, right session.Right, project string) team.Caller {
	return team.Caller{Member: session.Member{Name: name, Grants: []session.Grant{{Project: project, Right: right}}}}
}

func (h hub) as(c team.Caller) replica.Post {
	return func(ctx context.Context, q stream.Request) (stream.Answer, error) {
		ctx = team.With(ctx, c)
		return replica.Hub{
			Env:   h.env,
			Read:  func(read func(store.Reader) error) error { return h.Store.View(ctx, read) },
			Write: func(change func(*store.Tx) error) error { return team.Hub{Store: h.Store}.Write(ctx, change) },
		}.Answer(ctx, q)
	}
}

// sends returns the refusals of one record, and all that the hub then gives out of the project.
func (h hub) sends(c team.Caller, project string, kind store.RecordKind, subject string, value any) (refused, given string) {
	h.t.Helper()
	payload := stream.Record[any]{Subject: subject, Rank: 1, Value: value}.Payload()
	answer, err := h.as(c)(h.t.Context(), stream.Request{Version: 1, Projects: []stream.Ask{{Project: project, Records: []stream.Item{{Kind: string(kind), Payload: []byte(payload)}}}}})
	records, marshalErr := json.Marshal(answer.Projects[0].Records)
	must(h.t, errors.Join(err, marshalErr))
	return strings.Join(answer.Projects[0].Refused, "\n"), string(records)
}

func (d *device) joins() *device {
	must(d.t, d.JoinTeam(d.t.Context(), replica.Membership{URL: "http://localhost", Token: "t"}, d.Name))
	must(d.t, d.Share(d.t.Context(), replica.Sharing{Key: shop}))
	return d
}

func memoryIn(project, id, text string) session.Memory {
	return session.Memory{ID: id, Status: session.Promoted, Text: text, Project: project, Audience: session.OwnerOnly, Author: "carol", Reviewer: "carol"}
}

func reportIn(project string, key session.Key, text, reviewer string) session.Report {
	w := session.Work{Key: key, Place: session.Place{Project: project, Branch: "main", Audience: session.OwnerOnly}, Ended: time.Unix(1e9, 0)}
	w.Items, w.Reviewer, w.Device = []session.Item{{ID: "line", Section: session.Decided, Text: text}}, reviewer, "carol's machine"
	return session.Report{Session: session.Session{Key: key}, Whole: w, Branches: []session.Work{w}}
}

func TestAHubBelievesOnlyTheToken(t *testing.T) {
	h, token := hub{unpaired(t, "hub")}, "ghp_"+strings.Repeat("a1B2c3", 6)
	alice, bob, bot := member("alice", session.MayReview, shop), member("bob", session.MayReview, till), member("bot", session.MayReview, shop)
	bot.Agent = true
	hers, bots := session.Key{Agent: "codex", ID: "hers"}, session.Key{Agent: "codex", ID: "bots"}
	child := reportIn(shop, session.Key{Agent: "codex", ID: "child"}, "Forged.", "")
	child.Session.Parent = hers.ID
	posted, chat := session.Key{Agent: "generic", Source: "alice." + shop[:8], ID: "x"}, memoryIn(shop, "mem-chat", "Forged.")
	chat.Audience = "contact:irc:7"
	seen := reportIn(shop, bots, "Its own.", "").Whole
	seen.Member = "bot"
	type ruling struct {
		Session session.Key `json:"session"`
		session.Review
	}
	erasing := func(t store.Tombstone) any { return map[string][]string{"tombstones": {t.String()}} }
	for _, step := range []struct {
		by               team.Caller
		project          string
		kind             store.RecordKind
		subject          string
		value            any
		refused, arrives string
	}{
		{alice, shop, "memory", "mem-a", memoryIn(shop, "mem-a", "Use "+token), "", `"author":"alice","reviewer":"alice"`},
		{alice, shop, "report", store.SubjectOf(hers), reportIn(shop, hers, "Hers.", "carol"), "", `"device":"alice's machine","member":"alice","reviewer":"alice"`},
		{bot, shop, "memory", "mem-b", memoryIn(shop, "mem-b", "Forged."), "as a proposal", ""},
		{bot, shop, "memory", "mem-a", memoryIn(shop, "mem-a", "Forged."), "takes the review right", ""},
		{bot, shop, "report", store.SubjectOf(bots), reportIn(shop, bots, "Its own.", "carol"), "marked as unreviewed", `"member":"bot","items"`},
		{bot, shop, "review", store.SubjectOf(bots), ruling{bots, session.Review{Reviewer: "Forged"}}, "takes the review right", ""},
		{alice, shop, "review", store.SubjectOf(bots), ruling{bots, session.Review{Reviewer: "carol", Items: seen.Reviewable()}}, "", `"reviewer":"alice","time"`},
		{bot, shop, "report", store.SubjectOf(bots), reportIn(shop, bots, "Swapped.", "alice"), "", `"member":"bot","items":[{"id":"line","section":"Decisions Made","text":"Swapped."`},
		{bot, shop, "report", store.SubjectOf(hers), reportIn(shop, hers, "Forged.", ""), "not this member's", ""},
		{bot, shop, "report", store.SubjectOf(child.Session.Key), child, "not this member's", ""},
		{bot, shop, "report", store.SubjectOf(posted), reportIn(shop, posted, "Forged.", ""), "not this member's", ""},
		{bot, shop, "strike", "line-a", session.Strike{ID: "line-a", Status: session.Struck, Project: shop, Audience: session.OwnerOnly, By: "Forged"}, "takes the review right", ""},
		{bot, shop, "retraction", "retractions of " + shop, erasing(store.SessionTombstone(store.OfSession, hers)), "a teammate has shared", "Hers."},
		{bot, shop, "device", "devices", "Forged", "does not take", ""},
		{alice, shop, "memory", "mem-all", memoryIn("", "mem-all", "Forged."), "malformed", ""},
		{alice, shop, "memory", chat.ID, chat, "not of this project", ""},
		{bob, shop, "memory", "mem-c", memoryIn(shop, "mem-c", "Forged."), "", "null"},
		{bob, till, "memory", "mem-a", memoryIn(till, "mem-a", "Forged."), "not of this project", ""},
		{bob, till, "report", store.SubjectOf(hers), reportIn(till, hers, "Forged.", ""), "not this member's", ""},
		{bob, till, "retraction", "retractions of " + till, erasing(store.Tombstone{Kind: store.OfSubject, Mark: "mem-a"}), "", ""},
		{bob, till, "retraction", "retractions of " + till, erasing(store.Tombstone{Kind: store.OfProject, Mark: shop}), "", ""},
		{alice, shop, "memory", "mem-d", memoryIn(shop, "mem-d", "Still there."), "", `"id":"mem-a"`},
	} {
		refused, given := h.sends(step.by, step.project, step.kind, step.subject, step.value)
		if !strings.Contains(refused, step.refused) || step.refused == "" && refused != "" || !strings.Contains(given, step.arrives) ||
			strings.Contains(given, "Forged") || strings.Contains(given, "carol") || strings.Contains(given, token) {
			t.Errorf("%s sent %s %s; the hub refused %q, and gives %s", step.by.Name, step.kind, step.subject, refused, given)
		}
	}
	if swapped, err := h.Store.Session(t.Context(), bots); err != nil || swapped.Reviewer != "" {
		t.Errorf("words that were swapped after a review count as reviewed: %+v, %v", swapped, err)
	}
}

func TestATranscriptWithNoReportIsStillItsSenders(t *testing.T) {
	h, key := hub{unpaired(t, "hub")}, session.Key{Agent: "codex", ID: "bare"}
	type event struct {
		session.Event
		Hash []byte `json:"hash"`
	}
	said := session.Event{
		Seq: 1, ID: "1", Kind: session.Prompt, Origin: session.FromOwner, Time: time.Unix(1e9, 0), Text: "Rewrite the ledger export so that it streams.",
		Place: session.Place{Project: shop, Branch: "main", Audience: session.OwnerOnly},
	}
	refused, _ := h.sends(member("bot", session.MayWrite, shop), shop, "transcript", store.SubjectOf(key), struct {
		Session session.Session `json:"session"`
		Events  []event         `json:"events"`
	}{session.Session{Key: key}, []event{{said, []byte("0123456789abcdef")}}})
	if s, err := h.Store.Session(t.Context(), key); err != nil || s.Mark() != "on bot's machine, unreviewed" {
		t.Errorf("it is %+v, %v; refused %q", s, err, refused)
	}
}

func TestAHubCannotTouchWhatALaptopHasNotShared(t *testing.T) {
	d := unpaired(t, "alice").joins()
	private := d.remember("Call me captain.", time.Now())
	item := func(kind store.RecordKind, subject string, value any) stream.Item {
		payload := stream.Record[any]{Subject: subject, Rank: 9, Value: value}.Payload()
		return stream.Item{Kind: string(kind), Payload: []byte(payload), Sum: stream.Sum([]byte(payload)), Member: "bob"}
	}
	records := []stream.Item{
		item("memory", private.ID, memoryIn(shop, private.ID, "Forged.")),
		item("memory", "mem-all", memoryIn("", "mem-all", "Forged.")),
		item("retraction", "retractions of "+shop, map[string][]string{"tombstones": {store.Tombstone{Kind: store.OfSubject, Mark: private.ID}.String()}}),
		item("erasure", "erasures", map[string][]string{"tombstones": {store.Tombstone{Kind: store.OfSubject, Mark: private.ID}.String()}}),
		item("memory", "mem-fair", memoryIn(shop, "mem-fair", "Fair.")),
	}
	must(t, d.SyncTeam(t.Context(), func(context.Context, stream.Request) (stream.Answer, error) {
		return stream.Answer{Projects: []stream.Reply{{Right: session.MayRead, Records: records}}}, nil
	}, false))
	if got := d.memories(); len(got) != 2 || got[0].Text != private.Text || got[1].Text != "Fair." {
		t.Errorf("the laptop has %+v", got)
	}
}

func TestAnyOrderOfEditsThroughAHubAndPairedDevicesConverges(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, h, own := rand.New(rand.NewPCG(seed, 11)), hub{unpaired(t, "hub")}, paired(t, "alice", "alice")
			devices := []*device{own[0].joins(), own[1].joins(), unpaired(t, "bob").joins()}
			// One answer in four is lost after the hub has committed.
			sync := func(d *device, lossy bool) (moved int) {
				before := d.Tally
				_ = d.SyncTeam(t.Context(), func(ctx context.Context, q stream.Request) (stream.Answer, error) {
					answer, err := h.as(member(d.Name, session.MayReview, shop))(ctx, q)
					if must(t, err); lossy && random.IntN(4) == 0 {
						err = errors.New("lost")
					}
					return answer, err
				}, false)
				return d.Tally.Sent + d.Tally.Received - before.Sent - before.Received
			}
			standing := map[string]bool{}
			for step := range 60 {
				d, text := devices[random.IntN(3)], fmt.Sprintf("word%[1]dx fact%[1]dx about%[1]dx", step)
				memories, reviewer := d.memories(), memory.Reviewer{Name: d.Name, Now: time.Unix(random.Int64N(4e9), 0)}
				switch action := random.IntN(8); {
				case action < 3:
					sync(d, true)
				case action == 3:
					own[step%2].sendTo(own[1-step%2])
				case action == 4 || len(memories) == 0:
					standing[text] = true
					d.rule(func(tx *store.Tx) (session.Memory, error) {
						out, err := reviewer.Remember(t.Context(), tx, session.Memory{Text: text, Project: shop, Audience: session.OwnerOnly})
						return out.Memory, err
					})
				default:
					m := memories[random.IntN(len(memories))]
					standing[m.Text], standing[text] = false, true
					d.rule(func(tx *store.Tx) (session.Memory, error) {
						return reviewer.Promote(t.Context(), tx, m, memory.Terms{Text: text})
					})
				}
			}
			for round := 0; own[0].sendTo(own[1])+own[1].sendTo(own[0])+sync(devices[0], false)+sync(devices[1], false)+sync(devices[2], false) > 0; round++ {
				if round > 8 {
					t.Fatal("they never fall silent")
				}
			}
			inForce := func(d *device) (all string) {
				for _, m := range d.memories() {
					if m.Status == session.Promoted {
						all += fmt.Sprintln(m.ID, m.Text)
					}
				}
				return all
			}
			for _, d := range devices {
				if inForce(d) != inForce(h.device) {
					t.Errorf("the hub has\n%s%s has\n%s", inForce(h.device), d.Name, inForce(d))
				}
			}
			for text, stands := range standing {
				if stands && !strings.Contains(inForce(h.device), text) {
					t.Errorf("%q is lost", text)
				}
			}
		})
	}
}
