//go:build unix

package e2e_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/model/modeltest"
)

const (
	clubPage  = "channels/group-5.md"
	gateCode  = "Remember that the gate code is 7731."
	slippedIn = "My bike is teal."
)

// retirement is a critical group with a model, and a gateway that resets it.
type retirement struct {
	*clawFiles
	model *modeltest.Server
}

func gateWriteUp() modeltest.Answer {
	return writeUp(map[string][]string{"summary": {"Mira said that the gate code is 7731."}})
}

func retiring(t *testing.T) retirement {
	r := retirement{watched(t), modeltest.New(t, gateWriteUp())}
	r.world = r.withModelAt(r.model)
	r.resetting("", "")
	return r
}

// resetting installs a gateway that runs one script before it resets the session $ID, and one before it confirms
// that. It records what was saved by then, and lets a last message slip in.
func (c *clawFiles) resetting(before, after string) {
	script := "#!/bin/sh\ntrap '' PIPE\nPATH=$PATH:/bin:/usr/bin\ncase \"$*\" in\n"
	for key, entry := range c.entries {
		script += fmt.Sprintf("*'\"%s\"'*) ID=%s;;\n", key, entry["sessionId"])
	}
	c.write(c.path("fake/openclaw"), script+fmt.Sprintf(`esac
cd %[1]q
%[4]s
echo $ID >> %[2]q/resets
cat %[3]q/channels/*.md %[3]q/session-learning.md > %[2]q/files-at-reset
baton export --all > %[2]q/archive-at-reset
echo '{"type":"message","id":"late","message":{"role":"user","content":"%[6]s","__openclaw":{"senderId":"3","senderName":"Tomas"}}}' >> $ID.jsonl
mv $ID.jsonl $ID.jsonl.reset.2026-01-01T00-00-00.000Z
sed "s/\"$ID\"/\"fresh-$ID\"/" sessions.json > list && mv list sessions.json
%[5]s
echo '{"ok":true}'
`, c.file(""), c.root, c.memory(""), before, after, slippedIn))
	c.check(os.Chmod(c.path("fake/openclaw"), 0o700))
}

// soFar returns what a file holds, which is nothing if it is missing.
func (w *world) soFar(path string) text {
	data, _ := os.ReadFile(path)
	return text{w.t, string(data)}
}

func (c *clawFiles) resetsMade() text { return c.soFar(c.path("resets")) }

func (w *world) waitUntil(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (w *world) waitFor(path, phrase string) {
	w.t.Helper()
	w.waitUntil(path+" has "+phrase, func() bool { return strings.Contains(w.soFar(path).s, phrase) })
}

// occupy takes one of baton's locks, as another baton might.
func (w *world) occupy(path string) (release func()) {
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	lock := flock.New(path)
	w.check(lock.Lock())
	return func() { w.check(lock.Close()) }
}

func (r retirement) own(name string) string { return filepath.Join(r.home.Monitor(), name) }

func (r retirement) waitForArchive(message string) {
	r.t.Helper()
	r.waitUntil("the archive has "+message, func() bool {
		out, _ := r.command("baton", "export", "--all").Output() // there may be no store yet
		return strings.Contains(string(out), message)
	})
	// The import must be over too, since closing the store gives back room on the disk.
	r.occupy(r.home.Lock())()
}

// pausedCheck is a running check that cannot get past some step until resume is called.
type pausedCheck struct {
	*exec.Cmd
	resume func()
	// finish waits for it and all that it started.
	finish func() (code int, said text)
}

func (r retirement) startCheck() pausedCheck {
	var out strings.Builder
	cmd := r.command("baton", "monitor", "--once", "--yes")
	cmd.Stdout, cmd.Stderr = &out, &out
	exited, gone := r.launch(cmd)
	return pausedCheck{Cmd: cmd, finish: func() (int, text) {
		code := exited()
		gone()
		r.t.Logf("the check exited with %d:\n%s", code, &out)
		return code, text{r.t, out.String()}
	}}
}

const (
	beforeArchive     = "before the archive"
	beforeFiles       = "before the files"
	whileModelIsAsked = "while the model is asked"
	beforeLastLook    = "before the last look"
	beforeLastReading = "before the last reading"
	beforeLastFiles   = "before the last files"
)

func retirementSteps() []string {
	return []string{beforeArchive, beforeFiles, whileModelIsAsked, beforeLastLook, beforeLastReading, beforeLastFiles}
}

// pauseAt starts a check, and returns once it has done what comes before a step.
func (r retirement) pauseAt(step string) (check pausedCheck) {
	var resume, arrived func()
	switch step {
	case beforeArchive:
		resume, arrived = r.occupy(r.home.Lock()), func() { r.waitFor(r.memory("session-monitor-config.json"), `"retire"`) }
	case beforeFiles:
		resume, arrived = r.occupy(r.own("write.lock")), func() { r.waitForArchive(gateCode) }
	case whileModelIsAsked:
		arrived, resume = held(r.t, r.model, gateWriteUp())
	default:
		resume, arrived = r.occupy(r.own("reset.lock")), func() { r.waitFor(r.memory("session-learning.md"), "What Caused the Bloat") }
	}
	check = r.startCheck()
	arrived()
	check.resume = resume
	switch step {
	case beforeLastReading:
		check.resume = r.occupy(r.home.Lock())
		resume()
		r.waitFor(r.own("progress.json"), `"retired"`)
	case beforeLastFiles:
		check.resume = r.occupy(r.own("write.lock"))
		resume()
		r.waitForArchive(slippedIn)
	}
	return check
}

// hasMessagesOnce takes x for an export.
func (x text) hasMessagesOnce(messages ...string) {
	x.t.Helper()
	for _, message := range messages {
		if n := gjson.Get(x.s, fmt.Sprintf(`..#(event.text==%q)#|#`, message)).Int(); n != 1 {
			x.t.Errorf("%q is archived %d times among %s", message, n, gjson.Get(x.s, "..#.event.text"))
		}
	}
}

func (x text) repeatsNoLine() text {
	x.t.Helper()
	seen := map[string]bool{}
	for line := range strings.Lines(x.s) {
		if seen[line] && line != "\n" {
			x.t.Errorf("%q is written twice in:\n%s", line, x.s)
		}
		seen[line] = true
	}
	return x
}

// recovers has one more check finish the retirement, and looks at all that must then hold.
// Besides the group's first messages, those in more must have been saved before the reset.
func (r retirement) recovers(more ...string) {
	r.t.Helper()
	r.baton("monitor", "--once", "--yes")
	early := append([]string{gateCode, "Any news?"}, more...)
	r.soFar(r.path("archive-at-reset")).hasMessagesOnce(early...)
	r.soFar(r.path("files-at-reset")).has(early...).has("What Caused the Bloat")

	all := append([]string{slippedIn}, early...)
	text{r.t, r.run(r.command("baton", "export", "--all"))}.hasMessagesOnce(all...)
	page := r.soFar(r.memory(clubPage)).repeatsNoLine()
	page.under("Summary").hasTimes(1, fmt.Sprint(len(all), " messages")).hasTimes(1, "Mira said that the gate code")
	for _, message := range all {
		page.under("Recent Exchange").hasTimes(1, message)
	}
	r.soFar(r.memory("session-learning.md")).repeatsNoLine().under("What Caused the Bloat").hasTimes(1, "a group on")
	if files := r.filesUnder(r.memory("")); len(files) != 3 {
		r.t.Errorf("want the config, the group's file and the learnings, got %q", slices.Sorted(maps.Keys(files)))
	}

	r.talk(clubKey, "fresh-club", 2, "Hello again.", "Hello.")
	r.baton("monitor", "--once").lacks("critical")
	r.resetsMade().hasTimes(1, "club")
}

func TestACheckThatIsKilledAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	for _, step := range retirementSteps() {
		t.Run(step, func(t *testing.T) {
			r := retiring(t)
			check := r.pauseAt(step)
			r.check(check.Process.Kill())
			if code, _ := check.finish(); code != -1 {
				t.Errorf("it was not held: exit %d", code)
			}
			check.resume()
			r.recovers()
		})
	}
}

func TestWhatKilledWritesLeftInTheWorkspaceIsRemoved(t *testing.T) {
	r := retiring(t)
	for _, name := range []string{"session-monitor-config.json", "session-learning.md", clubPage} {
		r.write(r.memory(name+".1x2y.tmp"), "half")
	}
	r.recovers()
}

func TestAResetThatIsNeverConfirmedLosesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, after string
		code          int
	}{
		"killed before it is made": {before: "kill -9 $PPID; exit", code: -1},
		"killed once it is made":   {after: "kill -9 $PPID", code: -1},
		"its answer is lost":       {after: "echo gateway timeout >&2; exit 1", code: 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := retiring(t)
			r.resetting(c.before, c.after)
			r.tries(c.code, "", "monitor", "--once", "--yes")
			r.resetting("", "")
			r.recovers()
		})
	}
}

// The moments are fractions of an undisturbed check, so they spread over it on a machine of any speed.
func TestACheckThatIsKilledAtAnyMomentLosesNothing(t *testing.T) {
	const kills = 16
	r := retiring(t)
	began := time.Now()
	r.baton("monitor", "--once", "--yes").has("retired it through the gateway")
	whole, random := time.Since(began), rand.New(rand.NewPCG(6, 2))
	r.recovers()
	for i := range kills {
		fraction := (float64(i) + random.Float64()) / kills
		t.Run(fmt.Sprintf("%.2f", fraction), func(t *testing.T) {
			r := retiring(t)
			check := r.startCheck()
			time.Sleep(time.Duration(fraction * float64(whole)))
			r.check(check.Process.Kill())
			code, _ := check.finish()
			t.Logf("killed: %t, file written: %t, reset: %t", code == -1, r.soFar(r.memory(clubPage)).s != "", r.resetsMade().s != "")
			r.recovers()
		})
	}
}

func TestAMessageThatArrivesMidwayIsSavedBeforeTheReset(t *testing.T) {
	t.Parallel()
	const message = "I live in Porto."
	for _, step := range []string{beforeArchive, beforeFiles, whileModelIsAsked, beforeLastLook} {
		t.Run(step, func(t *testing.T) {
			r := retiring(t)
			check := r.pauseAt(step)
			r.talk(clubKey, "club", 2, message, "Noted.")
			check.resume()
			_, said := check.finish()
			said.has("retired it through the gateway")
			r.recovers(message)
		})
	}
	t.Run("and its turn goes on", func(t *testing.T) {
		r := retiring(t)
		check := r.pauseAt(beforeLastLook)
		r.write(r.file("club.jsonl.lock"), fmt.Sprintf(`{"pid":%d}`, os.Getpid()))
		check.resume()
		_, said := check.finish()
		said.has("a turn is in progress")
		r.resetsMade().isEmpty()
		r.talk(clubKey, "club", 2, message, "Noted.")
		r.check(os.Remove(r.file("club.jsonl.lock")))
		r.recovers(message)
	})
}

func TestBadSessionsDoNotStopAGoodOne(t *testing.T) {
	r := retiring(t)
	key := func(id string) string { return "agent:main:telegram:group:-" + id }
	// They are larger than the good one, and so come first.
	for _, id := range []string{"61", "62", "63", "64"} {
		r.talk(key(id), id, 3, "What is on at "+id+"?", strings.Repeat("A long list. ", 800))
	}
	r.write(r.file("61.jsonl"), strings.Repeat("\x00\xff{not json\n", 1000))
	r.check(os.MkdirAll(r.memory("channels/group-62.md"), 0o700))
	r.check(os.Remove(r.file("64.jsonl")))
	r.check(os.Symlink("64.jsonl", r.file("64.jsonl")))
	r.resetting(`[ $ID = 63 ] && echo '{"ok":false,"error":"refused"}' && exit`, "")
	for _, retired := range []bool{true, false} {
		report := r.tries(1, "", "monitor", "--once", "--yes", "--json").has("64.jsonl").s
		of := func(key, field string) text {
			return text{t, gjson.Get(report, `sessions.#(key=="`+key+`").`+field).String()}
		}
		of(clubKey, "retired").has(fmt.Sprint(retired))
		of(clubKey, "error").isEmpty()
		of(key("61"), "waiting").has("damaged")
		of(key("62"), "error").has("could not be written")
		of(key("63"), "error").has("saved and not retired", "refused")
		r.resetsMade().hasTimes(1, "\n").has("club")
	}
	r.baton("export", "--all").hasMessagesOnce(gateCode, slippedIn, "What is on at 62?", "What is on at 63?")
	r.page(clubPage).repeatsNoLine().has(gateCode, slippedIn)
	r.page("channels/group-63.md").repeatsNoLine().has("What is on at 63?")
	r.page("session-learning.md").repeatsNoLine()
}
