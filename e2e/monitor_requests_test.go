//go:build unix

package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/model/modeltest"
)

func TestAModelEnrichesTheFilesWithWhatTheChatBearsOut(t *testing.T) {
	r := retiring(t)
	r.talk(clubKey, "club", 3, "I will bring the rope on Saturday, as Mira leads the climb.", "Good.")
	r.talk(miraKey, "mira", 2, "Short answers suit me best, as I read them on the tram.", "Noted.")
	r.model.Answer(func(request modeltest.Request) modeltest.Answer {
		if strings.Contains(request.System, "one contact") {
			return writeUp(map[string][]string{"style": {"Mira reads short answers best, on the tram.", "Mira collects Venetian glass."}})
		}
		return writeUp(map[string][]string{
			"summary":  {"Tomas will bring the rope on Saturday.", "Mira said that the gate code is 9942."},
			"details":  {"Tomas owns a yacht in Monaco."},
			"dynamics": {"Mira leads the climb."},
		})
	})
	r.tries(0, "", "monitor", "--once", "--yes").has("retired it through the gateway").lacks("rules alone")
	group := r.page(clubPage).has(gateCode).lacks("9942", "yacht", "tram")
	group.under("Summary").has("Tomas will bring the rope on Saturday.")
	group.under("Dynamics").has("Mira leads the climb.")
	r.page("telegram/contacts/mira.md").lacks("Venetian", "rope").under("Communication Style").has("Mira reads short answers best")
	r.page("session-learning.md").lacks("rope", "tram")
	r.told("start", clubKey, "fresh-club").has("Tomas will bring the rope on Saturday.").lacks("9942", "yacht", "tram")

	wantCalls(t, r.model, 2)
	r.talk(miraKey, "mira", 2, "I live in Porto.", "Noted.")
	r.baton("monitor", "--once")
	wantCalls(t, r.model, 3)
	text{t, r.model.Requests()[2].Text()}.has("Porto", "Mira reads short answers best").lacks("suit me best", "Saturday")
	r.page("telegram/contacts/mira.md").repeatsNoLine()
}

// requests takes a message through a turn's hooks, and returns what the assistant was told. The worker has then finished.
func (c *clawFiles) requests(key, id, sender, message string) text {
	c.t.Helper()
	cmd := c.command("baton", "hook", "openclaw")
	payload, _ := json.Marshal(object{"moment": "prompt", "key": key, "session": id, "dir": c.dir, "channel": "telegram", "sender": sender, "prompt": message})
	cmd.Stdin = strings.NewReader(string(payload))
	answer := gjson.Get(c.run(cmd), "context").Str
	c.t.Log(answer)
	c.told("turn", key, id)
	return text{c.t, answer}
}

const ownersKey = "agent:main:telegram:direct:1"

// refuses has a group's member and a contact ask for something.
func (c *clawFiles) refuses(message string) {
	c.t.Helper()
	c.requests(clubKey, "club", "3", message).lacks("session monitor")
	c.requests(miraKey, "mira", "2", message).isEmpty()
}

func TestOnlyTheOwnerHasAConversationSummarized(t *testing.T) {
	const request = "Summarize this conversation"
	c := watched(t)
	c.talk(miraKey, "mira", 2, "I am allergic to walnuts.", "Noted.")
	c.refuses(request)
	c.page(clubPage).isEmpty()
	c.page("telegram/contacts/mira.md").isEmpty()
	c.requests(clubKey, "club", "1", request).has("saves a summary")
	c.page(clubPage).has(gateCode)
	c.requests(clubKey, "club", "1", request).has("7731").lacks("walnuts")
	c.page("telegram/contacts/mira.md").isEmpty()
}

func TestOnlyTheOwnerHearsWhatWasLearned(t *testing.T) {
	const request = "What have we learned?"
	c := watched(t)
	c.talk(ownersKey, "alex", 1, "Hello", "Hi")
	c.talk(miraKey, "mira", 2, "What shall I bake?", "Walnut cake.")
	c.talk(miraKey, "mira", 2, "Thank you, that was perfect!", "Enjoy.")
	c.talk(clubKey, "club", 3, "That's wrong, it was foggy.", "Sorry.")
	c.baton("monitor", "--once")
	c.requests(clubKey, "club", "3", request).lacks("session monitor", "Bloat", "direct chat")
	c.requests(miraKey, "mira", "2", request).lacks("session monitor", "Bloat", "foggy", "a group")
	c.requests(ownersKey, "alex", "1", request).has("session monitor", "a correction", "thanks", "What Caused the Bloat").lacks("foggy", "Walnut")
	_, answer, _ := strings.Cut(c.requests(clubKey, "club", "1", request).s, "session monitor")
	text{t, answer}.has("foggy").lacks("Walnut", "direct chat")
	c.baton("monitor", "learned").has("a correction", "What Caused the Bloat")
}

func TestOnlyTheOwnerHasSessionsCleanedUp(t *testing.T) {
	const request = "Clean up sessions"
	r := retiring(t)
	r.talk(miraKey, "mira", 2, "Hello", "Hi")
	r.talk(ownersKey, "alex", 1, "Hello", "Hi")
	r.requests(ownersKey, "alex", "1", request).has("Retiring is not turned on", clubKey)
	r.page(clubPage).has(gateCode)
	config := r.memory("session-monitor-config.json")
	r.write(config, strings.Replace(r.soFar(config).s, "{", `{"retire": true, `, 1))
	r.refuses(request)
	r.resetsMade().isEmpty()
	r.requests(clubKey, "club", "1", request).has("retires those that are critical", clubKey).lacks(miraKey, ownersKey)
	r.resetsMade().hasTimes(1, "\n").has("club")
}

func TestARequestIsToldWhatStandsInItsWay(t *testing.T) {
	c := watched(t)
	c.talk(ownersKey, "alex", 1, "Hello", "Hi")
	config := c.memory("session-monitor-config.json")
	c.write(config, `{"retire": false}`)
	c.requests(ownersKey, "alex", "1", "Clean up sessions").has("turned off").lacks("--yes")
	c.write(config, `{"retire": "yes"}`)
	c.requests(ownersKey, "alex", "1", "Show session stats").has("retire must be true or false").lacks("No sessions")
	c.requests(clubKey, "club", "1", "Clean up sessions").has("config is broken").lacks(config, "No sessions")
	c.requests(clubKey, "club", "1", "Summarize this conversation").has("config is broken").lacks("saves a summary")
}

// fallsSilent dates the group's last turn an hour back.
func (r retirement) fallsSilent() {
	r.check(os.Chtimes(r.file("club.jsonl"), time.Time{}, time.Now().Add(-time.Hour)))
}

// isTalking keeps the group's last turn recent, however slow the machine.
func (r retirement) isTalking() {
	r.check(os.Chtimes(r.file("club.jsonl"), time.Time{}, time.Now().Add(time.Hour)))
}

func TestTheForegroundMonitorKeepsCheckingUntilItIsStopped(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			r := retiring(t)
			config := r.memory("session-monitor-config.json")
			r.write(config, strings.Replace(r.soFar(config).s, "{", `{"interval_minutes": 0.01, `, 1))
			r.resetting("exit 1", "")
			r.isTalking()
			out, err := os.Create(r.path("said"))
			r.check(err)
			defer out.Close()
			cmd := r.command("baton", "monitor", "--yes")
			cmd.Stdout, cmd.Stderr = out, out
			exited, gone := r.launch(cmd)
			r.waitFor(out.Name(), "written to a moment ago")
			r.fallsSilent()
			r.waitFor(out.Name(), "did not confirm")
			release := r.occupy(r.own("check.lock"))
			r.resetting("", "")
			release()
			r.waitFor(out.Name(), "retired it through the gateway")
			r.check(cmd.Process.Signal(signal))
			if code := exited(); code != 0 {
				t.Errorf("exit %d:\n%s", code, r.soFar(out.Name()).s)
			}
			gone()
			r.recovers()
		})
	}
}

func TestCronRunsTheMonitorUntilItIsUnscheduled(t *testing.T) {
	const theirs = "0 1 * * * backup\n"
	r := retiring(t)
	table := r.path("fake/table")
	r.write(table, theirs)
	r.write(r.path("fake/crontab"), "#!/bin/sh\nif [ \"$1\" = - ]; then /bin/cat > \"${0%/*}/table\"; else /bin/cat \"${0%/*}/table\"; fi\n")
	r.check(os.Chmod(r.path("fake/crontab"), 0o700))
	r.tries(2, "", "monitor", "--schedule", "--once")
	r.tries(0, "", "monitor", "--schedule").has("until you agree")
	r.baton("monitor", "--schedule", "--yes").has("cron now runs baton monitor every 5m")
	line, ok := strings.CutPrefix(r.soFar(table).hasTimes(2, "\n").s, theirs+"*/5 * * * * ")
	if !ok {
		t.Fatalf("the table is:\n%s", r.soFar(table).s)
	}
	r.page(clubPage).isEmpty()
	tick := func() {
		cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", line)
		cmd.Dir, cmd.Env = r.root, []string{"HOME=" + r.path("home")}
		r.run(cmd)
	}
	r.isTalking()
	tick()
	r.page(clubPage).has("Mira said that the gate code")
	r.resetsMade().isEmpty()
	r.fallsSilent()
	tick()
	r.resetsMade().has("club")
	r.recovers()

	r.baton("monitor", "--unschedule").has("is removed")
	r.soFar(table).has(theirs).hasTimes(1, "\n")
	r.baton("monitor", "--unschedule").has("had no schedule")
}
