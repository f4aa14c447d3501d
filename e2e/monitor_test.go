//go:build unix

package e2e_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// watched has a stopped gateway, and small thresholds for groups and direct chats.
func watched(t *testing.T) *clawFiles {
	w := newWorld(t)
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	w.check(err)
	w.check(listener.Close())
	c := w.with("PATH=" + w.path("fake") + ":" + bin).openClaw(fmt.Sprintf("session: {dmScope: 'per-channel-peer'}, gateway: {port: %d}", listener.Addr().(*net.TCPAddr).Port))
	c.write(c.memory("session-monitor-config.json"), `{"thresholds": {"group": {"notice_kb": 0.1, "warning_kb": 0.2, "critical_kb": 4},
		"dm": {"notice_kb": 0.1, "warning_kb": 0.2}, "main": {"notice_kb": 0.1, "warning_kb": 0.2}}}`)
	c.talk(clubKey, "club", 2, "Remember that the gate code is 7731.", "Will do.")
	c.talk(clubKey, "club", 3, "Any news?", strings.Repeat("A fine view. ", 400))
	return c
}

func (c *clawFiles) memory(name string) string {
	return c.path("home/.openclaw/workspace/memory/" + name)
}

func (c *clawFiles) page(name string) text {
	data, _ := os.ReadFile(c.memory(name))
	c.t.Log(string(data))
	return text{c.t, string(data)}
}

// gateway counts the calls in memory/calls, and then runs a script in which $F is the group's transcript.
func (c *clawFiles) gateway(script string) {
	c.write(c.path("fake/openclaw"), fmt.Sprintf("#!/bin/sh\nF=%q\necho \"$*\" >> %q\n%s\n", c.file("club.jsonl"), c.memory("calls"), script))
	c.check(os.Chmod(c.path("fake/openclaw"), 0o700))
}

func (c *clawFiles) tryMonitor() text {
	out, _ := c.command("baton", "monitor", "--once", "--yes").CombinedOutput()
	return text{c.t, string(out)}
}

const resets = `echo '{"type":"message","id":"late","message":{"role":"user","content":"My bike is teal.","__openclaw":{"senderId":"3","senderName":"Tomas"}}}' >> "$F"
/bin/mv "$F" "$F.reset.2026-01-01T00-00-00.000Z"; echo '{"ok":true}'`

func TestEachThresholdCountsAtItsBoundary(t *testing.T) {
	c := newWorld(t).openClaw("")
	want := map[string]string{}
	for kind, limits := range map[string][]int{"telegram:group:": {300, 500, 800}, "telegram:direct:": {500, 1024, 1536}, "main:": {1024, 2048, 3072}} {
		for i, kb := range limits {
			for over := range 2 {
				key, id := fmt.Sprint("agent:main:", kind, kb, over), fmt.Sprint("s", len(want))
				c.talk(key, id, 2, "Hello", "Hi")
				c.check(os.Truncate(c.file(id+".jsonl"), int64(kb*1024-1+over)))
				want[key] = []string{"ok", "notice", "warning", "critical"}[i+over]
			}
		}
	}
	report := c.baton("monitor", "--dry-run", "--json").s
	for key, level := range want {
		if got := gjson.Get(report, `sessions.#(key=="`+key+`").level`).Str; got != level {
			t.Errorf("%s is %q, want %s", key, got, level)
		}
	}
	for _, path := range []string{string(c.home), c.memory("")} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("a dry run made %s", path)
		}
	}
	c.write(c.memory("session-monitor-config.json"), `{"thresholds": {"dm": {"warning_kb": "big"}}}`)
	c.tryMonitor().has("thresholds.dm.warning_kb must be a number")
}

func TestASessionIsRetiredOnlyWhenAgreedSavedAndIdle(t *testing.T) {
	c := watched(t)
	c.gateway(`echo '{"ok":false}'`)
	c.write(c.memory("channels"), "in the way")
	c.tryMonitor().has("could not be written")
	c.check(os.Remove(c.memory("channels")))
	c.write(c.file("club.jsonl.lock"), fmt.Sprintf(`{"pid":%d}`, os.Getpid()))
	c.tryMonitor().has("a turn is in progress")
	c.page("calls").isEmpty()
	c.check(os.Remove(c.file("club.jsonl.lock")))
	c.tryMonitor().has("did not confirm")
	// The monitor is killed while its call goes on, and two more then run at once.
	c.gateway("kill -9 $PPID; /bin/sleep 1; trap '' PIPE\n" + resets)
	c.tryMonitor()
	exited, gone := c.launch(c.command("baton", "monitor", "--once"))
	c.baton("monitor", "--once")
	exited()
	gone()
	c.page("calls").hasTimes(2, "sessions.reset")
	c.baton("monitor", "--once").has("1 ok")
	c.page("channels/group-5.md").under("Details").hasTimes(1, "7731").hasTimes(1, "teal")
	c.page("session-learning.md").lacks("7731", "teal").under("What Caused the Bloat").hasTimes(1, "replies")
	c.baton("search", "--all", "teal").has("bike")
	c.told("start", clubKey, "fresh").has("7731")
}

func TestAStoppedGatewayAndAFailedModelLoseNothing(t *testing.T) {
	c := watched(t)
	c.baton("monitor", "--once").has("--yes")
	c.with("BATON_MODEL=ollama/m", "OLLAMA_ENDPOINT="+c.endpoint()).baton("monitor", "summarize", clubKey).has("7731")
	c.baton("monitor", "--once", "--yes").has("putting its file away")
	c.baton("monitor", "--once").has("1 ok")
}

// endpoint is the port that the gateway has left, where nothing answers.
func (c *clawFiles) endpoint() string {
	settings, _ := os.ReadFile(c.path("home/.openclaw/openclaw.json"))
	_, port, _ := strings.Cut(string(settings), "port: ")
	return "http://127.0.0.1:" + strings.TrimRight(port, "}")
}

func TestLessonsAndProfilesStayWithTheirAudienceUntilForgotten(t *testing.T) {
	c := watched(t)
	c.talk(miraKey, "mira", 2, "I am allergic to walnuts.", "Try the walnut cake.")
	c.talk(mainKey, "main", 1, "Remember that my locker is 4417.", "Noted.")
	c.baton("monitor", "--once")
	c.write(c.memory("telegram/contacts/mira.md"), c.page("telegram/contacts/mira.md").has("walnuts").s+"Has a dog.\n")
	c.talk(miraKey, "mira", 2, "That's wrong, no cake for me.", "Sorry.")
	c.told("turn", miraKey, "mira")
	c.page("telegram/contacts/mira.md").has("Has a dog.").under("Lessons").has("no cake for me")
	c.page("session-learning.md").has("a correction").lacks("cake", "4417")
	c.told("prompt", miraKey, "mira").has("no cake for me")
	c.told("prompt", clubKey, "club").isEmpty()

	for sender, answered := range map[string]bool{"1": true, "3": false} {
		cmd := c.command("baton", "hook", "openclaw")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"moment":"prompt","session":"club","key":%q,"sender":%q,"prompt":"@bot Show session stats"}`, clubKey, sender))
		if out := (text{t, c.run(cmd)}).lacks(miraKey); strings.Contains(out.s, "critical") != answered {
			t.Errorf("sender %s was told %q", sender, out.s)
		}
	}
	c.page("../MEMORY.md").isEmpty()
	out, _ := c.command("baton", "promote", gjson.Get(c.baton("review", "--json").s, "proposals.0.id").Str).CombinedOutput()
	text{t, string(out)}.has("may see it")
	c.page("../MEMORY.md").has("4417")

	c.baton("forget", "--yes", "--contact", "Mira")
	c.talk(clubKey, "club", 3, "Still here.", "Good.")
	c.baton("monitor", "--once")
	c.page("telegram/contacts/mira.md").isEmpty()
	c.page("channels/group-5.md").has("Tomas").lacks("Mira", "7731")
	c.baton("export", "--all").lacks("walnut", "7731", "Mira")
}

func TestFilesGetSafeNamesAndFollowARename(t *testing.T) {
	c := watched(t)
	for i, label := range []string{"../x", "שרה", "🎉", "Sam", "Sam"} {
		key := fmt.Sprint("agent:main:telegram:direct:1", i)
		c.talk(key, fmt.Sprint("dm", i), 2, "I live in Porto.", "Noted.")
		c.label(key, label)
		c.baton("monitor", "--once")
	}
	for _, file := range []string{"x", "שרה", "contact-12", "sam", "sam-14"} {
		c.page("telegram/contacts/" + file + ".md").has("Porto")
	}
	c.label(clubKey, "Trail Club")
	c.baton("monitor", "--once")
	c.page("channels/trail-club.md").has("# Trail Club", "7731")
	c.page("channels/group-5.md").isEmpty()
	c.write(c.memory("session-monitor-config.json"), `{"unprofiled": ["Trail Club"]}`)
	c.baton("monitor", "--once")
	c.page("channels/trail-club.md").isEmpty()
}

func TestAnUnchangedSessionIsNotReadAgain(t *testing.T) {
	c := watched(t)
	c.baton("monitor", "--once").has("wrote memory/channels")
	info, err := os.Stat(c.file("club.jsonl"))
	c.check(err)
	c.write(c.file("club.jsonl"), strings.Repeat("x", int(info.Size())))
	c.check(os.Chtimes(c.file("club.jsonl"), info.ModTime(), info.ModTime()))
	c.with("BATON_MODEL=ollama/m", "OLLAMA_ENDPOINT="+c.endpoint()).baton("monitor", "--once", "--json").has("critical").lacks("bloat", "archived", "ollama")
}
