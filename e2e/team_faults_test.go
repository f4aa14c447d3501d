//go:build unix

package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/replica/way"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/session"
)

// fleet is some clients of two hubs. Each request goes to either, as through a load balancer that knows nothing of their health.
type fleet struct {
	t             *testing.T
	urls          [2]string
	shop          string
	acked, failed atomic.Int64
}

// persist tries a write until it is acknowledged. One answer in five is lost on its way back.
func (f *fleet) persist(try func(url string) error) {
	for began := time.Now(); ; time.Sleep(20*time.Millisecond + rand.N(200*time.Millisecond)) {
		err := try(f.urls[rand.N(2)])
		switch {
		case err == nil && rand.N(5) > 0:
			f.acked.Add(1)
			return
		case err != nil && (time.Since(began) > 3*patience || f.t.Context().Err() != nil):
			f.t.Errorf("a write never got through: %v", err)
			f.acked.Add(1)
			return
		case err != nil:
			f.failed.Add(1)
		}
	}
}

func (f *fleet) posts(token, path, body string, headers ...string) {
	f.persist(func(url string) error {
		if status, answer := callHub(f.t, url+path, token, body, headers...); status != http.StatusOK || strings.Contains(answer, `"isError":true`) {
			return fmt.Errorf("%s: %d %s", path, status, answer)
		}
		return nil
	})
}

// laptop is the real replica, within the test's process.
type laptop struct {
	*replica.Replica
	token string
}

func (f *fleet) laptop(name, token string) laptop {
	env, err := config.NewEnv(config.WithHome(func(string) string { return "" }, f.t.TempDir()))
	r, openErr := replica.OpenAny(f.t.Context(), env, func(_ context.Context, work func() error) error { return work() })
	if err = errors.Join(err, openErr); err == nil {
		f.t.Cleanup(func() { _ = r.Close() })
		err = errors.Join(r.JoinTeam(f.t.Context(), replica.Membership{URL: f.urls[0], Token: token}, name), r.Share(f.t.Context(), replica.Sharing{Key: f.shop}))
	}
	if err != nil {
		f.t.Fatal(err)
	}
	return laptop{r, token}
}

// sync sends each request to either hub, and loses some answers after the hub has committed.
func (f *fleet) sync(l laptop) error {
	return l.SyncTeam(f.t.Context(), func(ctx context.Context, q stream.Request) (stream.Answer, error) {
		post, err := way.ToHub(replica.Membership{URL: f.urls[rand.N(2)], Token: l.token})
		if err != nil {
			return stream.Answer{}, err
		}
		if rand.N(5) == 0 {
			_, _ = post(ctx, q)
		}
		return post(ctx, q)
	}, false)
}

func (f *fleet) remembers(l laptop, words string) {
	if err := l.Store.Update(f.t.Context(), func(tx *store.Tx) error {
		_, err := memory.Reviewer{Name: "me", Now: time.Now()}.Remember(f.t.Context(), tx, session.Memory{Text: words, Project: f.shop, Audience: session.OwnerOnly})
		return err
	}); err != nil {
		f.t.Error(err)
	}
	f.persist(func(string) error { return f.sync(l) })
}

func TestEveryAcknowledgedWriteOutlastsAKilledHubAndADatabaseRestart(t *testing.T) {
	outlastFaults(t, 4, 1)
}

// outlastFaults has each of 50 clients make some writes, while in each round both hubs and then PostgreSQL are killed.
func outlastFaults(t *testing.T, writes, rounds int) {
	const clients = 50
	w, server := newWorld(t), pgtest.Start(t)
	database := "BATON_DATABASE_URL=" + server.Database(t)
	shop, _ := project.OfRemote("", shopRemote)
	f, hubs := &fleet{t: t, shop: shop.Key}, [2]*teamHub{}
	for i := range hubs {
		hubs[i] = &teamHub{world: w.device(fmt.Sprint("hub", i)).with(database), address: "127.0.0.1:0", flags: []string{"--max-rate", "100000"}}
		hubs[i].up()
		f.urls[i] = hubs[i].url()
	}
	people := []string{hubs[0].admit("alice", "--review", shopRemote), hubs[1].admit("bob", "--review", shopRemote)}
	bot := hubs[0].admit("bot", "--agent", "--write", shopRemote)
	var laptops []laptop
	var working sync.WaitGroup
	for c := range clients {
		write := func(mark string) {
			f.posts(bot, "/api/events", fmt.Sprintf(`{"session":"s%d","role":"user","text":%q}`, c, mark), "Idempotency-Key", mark)
		}
		switch c % 5 {
		case 0:
			l := f.laptop(fmt.Sprint("laptop", c), people[c%2])
			laptops, write = append(laptops, l), func(mark string) { f.remembers(l, mark) }
		case 1:
			write = func(mark string) {
				f.posts(people[c%2], "/api/remember", fmt.Sprintf(`{"project":"shop","text":%q}`, mark))
			}
		case 2, 3:
			write = func(mark string) {
				f.posts(bot, fmt.Sprint("/mcp?session=client", c), hubToolCall("checkpoint", fmt.Sprintf(`{"action":"decision","text":%q}`, mark)))
			}
		}
		working.Go(func() {
			for n := range writes {
				write(fmt.Sprintf("mark%dn%dx", c, n))
			}
		})
	}
	for fault := 1; fault <= 3*rounds; fault++ {
		for f.acked.Load() < int64(fault*clients*writes/(3*rounds+2)) {
			time.Sleep(time.Millisecond)
		}
		if fault%3 == 2 {
			server.Restart(t)
		} else {
			hubs[fault%3].kill()
			hubs[fault%3].up()
		}
	}
	working.Wait()
	if t.Logf("%d writes were acknowledged, after %d failed tries", f.acked.Load(), f.failed.Load()); f.failed.Load() == 0 {
		t.Error("no fault met a write")
	}

	marks := regexp.MustCompile(`mark\d+n\d+x`)
	hasEachOnce := func(where, all string, wanted func(client int) bool) {
		count := map[string]int{}
		for _, mark := range marks.FindAllString(all, -1) {
			count[mark]++
		}
		for i := range clients * writes {
			if mark := fmt.Sprintf("mark%dn%dx", i/writes, i%writes); wanted(i/writes) && count[mark] != 1 {
				t.Errorf("%s has %s %d times", where, mark, count[mark])
			}
		}
	}
	export := hubs[1].run(hubs[1].command("baton", "export", "--all"))
	hasEachOnce("the hub", gjson.Get(export, `..#(type=="event")#.event.text`).Raw+gjson.Get(export, `..#(type=="memory")#.memory.text`).Raw, func(int) bool { return true })
	// Each laptop has read on from its mark all along, so one that skipped a late commit would lack it for good.
	for _, l := range laptops {
		syncErr := f.sync(l)
		memories, err := l.Store.Memories(t.Context(), store.Everywhere(), session.Promoted)
		w.check(errors.Join(syncErr, err))
		hasEachOnce("a laptop", fmt.Sprint(memories), func(client int) bool { return client%5 < 2 })
	}
	var records string
	for mark, more := "", true; more; {
		_, answer := callHub(t, f.urls[0]+stream.HubPath, bot, fmt.Sprintf(`{"version":1,"projects":[{"project":%q,"read":%q}]}`, shop.Key, mark))
		reply := gjson.Get(answer, "projects.0")
		records, mark, more = records+reply.Get(`records.#(kind=="memory")#.payload.value.text`).Raw, reply.Get("read").Str, reply.Get("more").Bool()
	}
	// Remembering the same words through the API renews their review, which is a further edition of the one memory.
	hasEachOnce("the hub's stream", records, func(client int) bool { return client%5 == 0 })
}

func TestAStrikeThatWaitsIsNotSentOnceLessIsShared(t *testing.T) {
	w, h := newTeam(t)
	alice := w.teammate(h, "alice", "review", "--snapshots")
	h.kill()
	alice.commitRetries()
	alice.baton("strike", "Retries use exponential backoff")
	alice.tries(1, "", "sync")
	alice.tries(1, "", "team", "add")
	h.up()
	alice.baton("sync")
	text{t, h.exported()}.lacks("exponential")

	alice.baton("team", "add", "--snapshots")
	text{t, h.exported("strike")}.has("exponential")
}
