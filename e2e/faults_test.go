//go:build unix

package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/session"
)

// history writes the transcripts of some past sessions, the oldest first, each on a task of its own.
func (w *world) history(sessions, turns int) (chats []*chat) {
	random := rand.New(rand.NewPCG(uint64(sessions), uint64(turns)))
	words := func(n int) (said string) {
		for range n {
			said += " " + word(random.IntN(20_000))
		}
		return said
	}
	for i := range sessions {
		c := w.past(time.Duration(sessions-i) * 20 * 24 * time.Hour)
		for range turns {
			c.ask("Now change"+words(6)+".").call("Bash", object{"command": "grep" + words(1)}).result(words(200)).reply("I changed" + words(10) + ".")
		}
		chats = append(chats, c.work("Rewrite"+words(5)+".", c.id+".go", "It is rewritten, with the key "+forgottenSecret+"."))
	}
	return chats
}

// job is a command that writes much, in a world that is ready for it.
type job struct {
	*world
	args []string
	// folders are all that it changes, beside the home.
	folders []string
	// outcome is what must be the same however it got to its end.
	outcome func() string
}

// storing returns a job whose outcome is the history.
func storing(w *world, args ...string) job {
	return job{world: w, args: args, outcome: func() string { return w.exported("about", "event", "episode", "work", "snapshot", "memory") }}
}

// jobs prepare one of each kind.
func jobs() map[string]func(*testing.T) job {
	const turns = 25
	return map[string]func(*testing.T) job{
		"import": func(t *testing.T) job {
			w := newWorld(t)
			w.history(historySessions, turns)
			return storing(w, "import")
		},
		"close": func(t *testing.T) job {
			w := newWorld(t)
			var last *chat
			for _, last = range w.history(historySessions, turns) {
				// As hooks leave them, without the worker that those would start. The last session is still open.
				w.check(spool.Add(w.home, spool.Entry{
					Time: time.Now().Add(-last.age), Moment: session.Prompted, Session: session.Key{Agent: "claude-code", ID: last.id}, Transcript: last.transcript, Dir: w.dir,
				}))
			}
			return storing(w, "close", last.id)
		},
		"forget": func(t *testing.T) job {
			w := newWorld(t)
			w.history(historySessions/2, turns)
			w.baton("import")
			j := storing(w, "forget", "--yes", "--secret", forgottenSecret)
			exported := j.outcome
			j.outcome = func() string {
				w.hasErased(forgottenSecret)
				return exported()
			}
			return j
		},
		"migration": func(t *testing.T) job {
			w := thawed(t, "store-8")
			return storing(w, "log")
		},
		"sync": func(t *testing.T) job {
			_, laptop, desktop := pairedPair(t, "--snapshots", "all")
			for _, d := range []*world{desktop, laptop} {
				d.history(historySessions/2, 2)
				d.baton("import")
				d.importMemories(10 * historySessions)
			}
			desktop.baton("sync")
			return job{laptop, []string{"sync"}, []string{laptop.folder(), string(desktop.home)}, func() string {
				desktop.run(desktop.command("baton", "sync"))
				return laptop.exported("about", "event", "work", "memory") + desktop.exported("about", "work", "memory")
			}}
		},
	}
}

// undisturbed runs a job to its end. It returns what puts the world back to before that, and what checks that a run which was cut short can be finished.
func (j job) undisturbed() (putBack func(), recovers func(what string)) {
	putBack = j.keep(append(j.folders, string(j.home))...)
	j.run(j.command("baton", j.args...))
	want := j.outcome()
	return putBack, func(what string) {
		j.t.Helper()
		j.isSound()
		j.run(j.command("baton", j.args...))
		j.isSound()
		j.sameLines(what, j.outcome(), want)
	}
}

// killAfter kills a job once it has had the store open for some time. If it ends first, worked is how long it had.
func (j job) killAfter(delay time.Duration) (killed bool, worked time.Duration) {
	cmd := j.command("baton", j.args...)
	exited, gone := j.launch(cmd)
	defer gone()
	code := make(chan int, 1)
	go func() { code <- exited() }()
	for len(code) == 0 && !j.hasStoreOpen() {
		time.Sleep(100 * time.Microsecond)
	}
	began := time.Now()
	defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	ended := <-code
	if ended > 0 {
		j.t.Fatalf("%q exited with %d", j.args, ended)
	}
	return ended < 0, time.Since(began)
}

func (j job) hasStoreOpen() bool {
	_, err := os.Stat(j.home.Database() + "-shm")
	return err == nil
}

func TestAKillAtAnyPointLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	for name, prepare := range jobs() {
		t.Run(name, func(t *testing.T) { prepare(t).survivesKills(killsEach, uint64(len(name)), func() {}) })
	}
}

// survivesKills kills a job at some seeded points, and calls killed after each, before anything has recovered.
func (j job) survivesKills(kills int, seed uint64, killed func()) {
	if j.hasStoreOpen() {
		j.check(j.sql("SELECT count(*) FROM sessions").Close()) // which removes what a reader has left
	}
	putBack, recovers := j.undisturbed()
	putBack()
	_, takes := j.killAfter(patience)
	random, landed, late := rand.New(rand.NewPCG(12, seed)), 0, 0
	for landed < kills && late < 10*kills+20 {
		putBack()
		share := random.Float64()
		if inTime, worked := j.killAfter(time.Duration(share * float64(takes))); inTime {
			landed++
			killed()
			recovers(fmt.Sprintf("killed %.0f%% of the way", 100*share))
		} else {
			late, takes = late+1, worked
		}
	}
	if j.t.Logf("%d kills landed while it worked, and %d came too late", landed, late); landed < kills {
		j.t.Error("too few landed")
	}
}

func TestThirtyTwoSessionsAtOnceLoseAndDoubleNothing(t *testing.T) {
	w := newWorld(t)
	const sessions = 32
	w.commitRetries()
	var talking, working sync.WaitGroup
	var starved atomic.Int64
	// A hook is not waited for beyond its exit, so the workers of one turn are still at it in the next.
	fire := func(c *chat, event string) {
		cmd := c.hook(event, "startup")
		var said strings.Builder
		cmd.Stderr = &said
		exited, gone := w.launch(cmd)
		if working.Go(gone); exited() != 0 {
			t.Errorf("%s of %s failed", event, c.id)
		} else if strings.Contains(said.String(), "no answer in 1.") {
			starved.Add(1)
		}
	}
	var chats []*chat
	for range sessions {
		chats = append(chats, w.past(1))
	}
	for _, c := range chats {
		talking.Go(func() {
			fire(c, "SessionStart")
			for turn := range turnsAtOnce {
				fire(c, "UserPromptSubmit")
				c.ask(fmt.Sprintf("Change the %s module.", word(turn))).edit(c.id + ".go").reply("It is changed.")
				fire(c, "Stop")
			}
			fire(c, "SessionEnd")
		})
	}
	done := make(chan bool, 1)
	go func() { talking.Wait(); done <- true }()
	for first := true; first || len(done) == 0; first = false {
		w.isSound()
		w.run(w.command("baton", "backup", w.path("backup.db")))
		w.elsewhereWith("restored", w.path("backup.db")).isSound()
	}
	working.Wait()

	// Any command would empty the spool, so look first. A hook that ran into its deadline may have left an unfinished file, for a later worker.
	waiting, err := spool.List(w.home)
	w.check(err)
	if left, err := os.ReadDir(w.home.Spool()); err != nil || len(waiting) > 0 || len(left) > int(starved.Load()) {
		t.Errorf("the spool holds %v (%v)", left, err)
	}
	w.isSound()
	said := func(w *world) map[string]string {
		bySession := map[string]string{}
		for line := range strings.Lines(w.exported("event")) {
			if e := gjson.Parse(line); e.Get("event.kind").Str != "delta" {
				bySession[e.Get("session").Str] += e.Get("event.id").Str + " " + e.Get("event.text").Str + "\n"
			}
		}
		return bySession
	}
	calm := w.elsewhere("calm")
	calm.baton("import")
	got, want := said(w), said(calm)
	for _, c := range chats {
		w.sameLines(c.id, got[c.id], text{t, want[c.id]}.hasTimes(4*turnsAtOnce, c.id).s)
	}
	// On a machine that is starved, a hook that ran into its deadline may not have got to write even its entry.
	const fired = 4 + sessions*(2+2*turnsAtOnce)
	recorded := strings.Count(w.exported("event"), `"kind":"delta"`)
	if t.Logf("%d of %d hooks are on record; %d ran into their deadline", recorded, fired, starved.Load()); recorded > fired || recorded < fired-int(starved.Load()) {
		t.Fail()
	}
}
