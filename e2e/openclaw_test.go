//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/agenttest"
)

const (
	mainKey  = "agent:main:main"
	miraKey  = "agent:main:telegram:direct:2"
	tomasKey = "agent:main:telegram:direct:3"
	clubKey  = "agent:main:telegram:group:-5"
)

// clawFiles writes what OpenClaw's file store would hold. Its workspace is the world's repository.
type clawFiles struct {
	*world
	entries map[string]object
	records map[string][]string
	now     time.Time
}

func (w *world) openClaw(settings string) *clawFiles {
	w.write(w.path("home/.openclaw/openclaw.json"), "{commands: {ownerAllowFrom: ['telegram:1']}, "+settings+"}")
	return &clawFiles{world: w, entries: map[string]object{}, records: map[string][]string{}, now: time.Now().Add(-time.Hour)}
}

func (c *clawFiles) file(name string) string {
	return c.path("home/.openclaw/agents/main/sessions/" + name)
}

func (c *clawFiles) add(key, id string, record object) {
	c.now = c.now.Add(time.Second)
	if c.records[id] == nil {
		c.records[id] = []string{fmt.Sprintf(`{"type":"session","id":%q,"cwd":%q}`, id, c.dir)}
	}
	record["id"], record["timestamp"] = fmt.Sprint("e", c.now.Unix()), c.now
	line, _ := json.Marshal(record)
	c.records[id], c.entries[key] = append(c.records[id], string(line)), object{"sessionId": id, "origin": object{"provider": "telegram"}}
	list, _ := json.Marshal(c.entries)
	c.write(c.file("sessions.json"), string(list))
	c.write(c.file(id+".jsonl"), strings.Join(c.records[id], "\n")+"\n")
}

// talk adds a turn. Sender 1 is the owner, and 0 nobody.
func (c *clawFiles) talk(key, id string, sender int, message, reply string) {
	user := object{"role": "user", "content": message}
	if sender > 0 {
		user["__openclaw"] = object{"senderIsOwner": sender == 1, "senderId": fmt.Sprint(sender), "senderName": []string{"Alex", "Mira", "Tomas"}[sender-1]}
	}
	c.add(key, id, object{"type": "message", "message": user})
	c.add(key, id, object{"type": "message", "message": object{"role": "assistant", "content": reply}})
}

func (c *clawFiles) told(moment, key, id string) text {
	c.t.Helper()
	cmd := c.command("baton", "hook", "openclaw")
	payload, _ := json.Marshal(object{"moment": moment, "key": key, "session": id, "dir": c.dir, "channel": "webchat"})
	cmd.Stdin = strings.NewReader(string(payload))
	context := gjson.Get(c.run(cmd), "context").Str
	c.t.Log(context)
	return text{c.t, context}
}

// everyone has each audience say something of its own, with the owner also at work in the workspace.
func everyone(t *testing.T) *clawFiles {
	c := newWorld(t).openClaw("session: {dmScope: 'per-channel-peer'}")
	c.importTalk("work", []string{"Move the greenhouse sensors to the new broker.", "The greenhouse sensors are moved."})
	c.baton("remember", "--yes", "--all", "The owner banks with Zebra Savings.")
	c.talk(mainKey, "main1", 1, "My locker is 4417.", "Noted.")
	c.talk(miraKey, "mira1", 2, "I am allergic to walnuts.", "Noted.")
	c.talk(tomasKey, "tomas1", 3, "I owe 900 to Quentin.", "Noted.")
	c.talk(clubKey, "club1", 3, "We will meet at the north car park.", "Noted.")
	c.baton("import")
	return c
}

var ownersFacts = []string{"4417", "greenhouse", "Zebra"}

func TestEachConversationIsToldOfItselfAlone(t *testing.T) {
	c := everyone(t)
	for _, moment := range []string{"start", "resume", "compact"} {
		c.told(moment, clubKey, "club2").has("Tomas: “We will meet at the north car park.” → “Noted.”").lacks("walnuts", "Quentin").lacks(ownersFacts...)
		c.told(moment, miraKey, "mira2").has("Mira: “I am allergic to walnuts.”").lacks("car park", "Quentin").lacks(ownersFacts...)
	}
	c.told("start", mainKey, "main2").has(ownersFacts...).lacks("walnuts", "Quentin", "car park")
	for _, key := range []string{"agent:main:telegram:direct:9", "agent:main:cron:job", "agent:main:subagent:1", "agent:main:hook:1", ""} {
		c.told("start", key, "new"+key).isEmpty()
	}
	c.told("prompt", clubKey, "club2").isEmpty()
	c.baton("handoff").has("greenhouse").lacks("4417", "walnuts", "car park")
	c.baton("log").lacks("openclaw")
	c.baton("wip", "--all").lacks("openclaw")
	c.baton("search", "--all", "walnuts").has("mira1")
	c.baton("handoff", "--session", "tomas1").has("Quentin")
	c.baton("export", "--all").has(`"sender":"2"`, `"audience":"contact:telegram:2"`, `"conversation":"`+clubKey, `"type":"group"`)
	// Without the store there is no telling who may hear what.
	c.write(c.home.Database(), "damaged")
	c.told("start", clubKey, "club3").isEmpty()
}

func TestAChatsShellAndServerSeeNoOtherAudience(t *testing.T) {
	c := everyone(t)
	group := c.with("OPENCLAW_SHELL=exec", "BATON_OPENCLAW_KEY="+clubKey)
	group.baton("search", "--all", "car park walnuts locker greenhouse Zebra").has("car park").lacks("walnuts").lacks(ownersFacts...)
	group.baton("log", "--all").has("club1").lacks("mira1", "main1", "greenhouse")
	refused := func(w *world, args ...string) {
		t.Helper()
		if out, err := w.command("baton", args...).Output(); err == nil || len(out) > 0 {
			t.Errorf("%q gave %v:\n%s", args, err, out)
		}
	}
	for _, args := range [][]string{{"show", "mira1"}, {"handoff"}, {"handoff", "--conversation", miraKey}, {"export"}, {"memories"}, {"wip"}, {"why", "README.md"}} {
		refused(group, args...)
	}
	refused(c.with("OPENCLAW_SHELL=exec"), "search", "car park")
	refused(c.with("BATON_OPENCLAW_KEY=agent:main:cron:job"), "log")
	c.with("BATON_OPENCLAW_KEY="+mainKey).baton("search", "greenhouse").has("greenhouse")

	question := object{"query": "car park walnuts locker greenhouse Zebra"}
	group.mcp("--audience", "owner").use("search", question).has("car park").lacks("walnuts").lacks(ownersFacts...)
	server := c.mcp("--agent", "openclaw")
	server.use("search", question).has("cannot tell who is asking")
	server.use("handoff", object{}).lacks("greenhouse")
	if !isError(server.send(toolCall("checkpoint", object{"action": "decision", "text": "Meet at nine."}))) {
		t.Error("a chat's note was filed in the folder")
	}

	started := group.command("baton", "hook", "claude-code")
	started.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"s","cwd":%q}`, c.dir))
	text{t, group.run(started)}.isEmpty()
}

func TestAContactsMemorySaysWhoseItIsAndReachesNobodyElse(t *testing.T) {
	c := everyone(t)
	c.mcp("--audience", "contact:telegram:2").use("remember", object{"text": "Mira swims on Fridays.", "global": true})
	id := gjson.Get(c.baton("review", "--json").s, "proposals.0.id").Str
	c.baton("show", id).has("for contact:telegram:2 alone")
	c.baton("promote", "--yes", id)
	c.baton("memories").has("(contact:telegram:2 alone) Mira swims")
	c.told("start", miraKey, "mira2").has("Fridays")
	c.told("start", clubKey, "club2").lacks("Fridays")
	c.told("start", tomasKey, "tomas2").lacks("Fridays")
}

func TestASharedMainSessionIsToldNothing(t *testing.T) {
	c := newWorld(t).openClaw("")
	c.talk(mainKey, "main1", 1, "My locker is 4417.", "Noted.")
	c.baton("import")
	c.told("start", mainKey, "main2").has("4417")
	c.talk(mainKey, "main2", 2, "I am allergic to walnuts.", "Noted, Mira.")
	c.told("resume", mainKey, "main2").isEmpty()
	c.talk(mainKey, "main2", 3, "I owe 900 to Quentin.", "Noted, Tomas.")
	c.add(mainKey, "main2", object{"type": "compaction", "summary": "Mira avoids walnuts."})
	c.baton("import")
	c.told("start", mainKey, "main3").isEmpty()

	mira := c.mcp("--audience", "contact:telegram:2")
	mira.use("search", object{"query": "walnuts Quentin locker"}).has("walnuts").lacks("Quentin", "4417")
	mira.use("show", object{"ref": "main2"}).has("walnuts").lacks("Quentin", "Tomas")
	c.with("BATON_OPENCLAW_KEY=" + tomasKey).baton("log").lacks("walnuts")
	tomas := c.with("BATON_OPENCLAW_KEY=" + tomasKey)
	tomas.baton("show", "main2").has("Quentin").lacks("walnuts")
	tomas.baton("show", "main2:1-").has("Quentin").lacks("walnuts")
	tomas.baton("search", "walnuts Quentin").has("Quentin").lacks("walnuts")
	c.baton("search", "--all", "avoids").has("Mira avoids walnuts")

	c.baton("init", "--yes")
	c.baton("doctor").has("openclaw: capture works", `Recommended: set session.dmScope to "per-channel-peer"`)
	c.openClaw("session: {dmScope: 'per-channel-peer'}")
	c.told("start", mainKey, "main4").has("4417")
}

func TestTheOwnersDirectChatKeepsEachReplyWithItsMessage(t *testing.T) {
	const key = "agent:main:telegram:direct:1"
	c := newWorld(t).openClaw("session: {dmScope: 'per-channel-peer'}")
	c.talk(key, "alex1", 1, "My locker is 4417.", "Noted.")
	c.baton("import")
	c.add(key, "alex1", object{"type": "message", "message": object{"role": "assistant", "content": "It is on the left."}})
	c.baton("import")
	c.told("start", key, "alex2").has("Alex (the owner): “My locker is 4417.” → “Noted. It is on the left.”").lacks("no reply", "unprompted")
}

func TestAResetThatKeepsTheIDHandsOverWhatCameBefore(t *testing.T) {
	c := newWorld(t).openClaw("")
	c.talk(clubKey, "club", 2, "Nice day. Remember that the gate code is 7731.", "Will do.")
	for i := range 120 {
		c.talk(clubKey, "club", 2+i%2, fmt.Sprintf("Has anyone seen photo%d of the ridge walk?", i), strings.Repeat("A fine view. ", 40))
	}
	c.add(clubKey, "club", object{"type": "reset"})
	c.talk(clubKey, "club", 3, "Said after the reset.", "Heard.")
	c.baton("import")
	told := c.told("resume", clubKey, "club").has("gate code is 7731", "photo119").lacks("after the reset")
	if len(told.s) > 4200 {
		t.Errorf("the handoff has %d bytes", len(told.s))
	}
}

func TestAJobsRunsShareOneLineOfTheIndex(t *testing.T) {
	c := newWorld(t).openClaw("")
	for run := range 3 {
		c.talk("agent:main:cron:j1", fmt.Sprint("run", run), 0, "[cron:j1 weather] Check the weather.", fmt.Sprint("Forecast ", run))
	}
	c.talk("agent:main:cron:j2", "other", 0, "[cron:j2 mail] Check the mail.", "No mail.")
	c.baton("import")
	c.baton("log", "--all").hasTimes(1, "Check the weather.").has("(cron weather, the last of 3 runs)", "Forecast 2", "No mail.")
	c.baton("search", "--all", "--sessions", "Forecast").has("run0", "run1", "run2")
}

func TestRetiringAndMigratingATranscriptDoublesNothing(t *testing.T) {
	c := newWorld(t).openClaw("")
	c.talk(miraKey, "old", 2, "I am allergic to walnuts.", "Noted.")
	c.told("turn", miraKey, "old")
	// Its last turn is unread when it is retired, and its key is then nowhere to be found.
	c.talk(miraKey, "old", 2, "My sister is Ines.", "Noted.")
	c.check(os.Rename(c.file("old.jsonl"), c.file("old.jsonl.reset.2026-01-01T04-00-00.000Z")))
	c.talk(miraKey, "new", 2, "I moved to Porto.", "Noted.")
	c.told("start", miraKey, "new").has("walnuts", "Ines")

	script := `CREATE TABLE session_windows (session_id, session_key); CREATE TABLE transcript_events (session_id, seq, event_json);
		INSERT INTO session_windows VALUES ('new', '` + miraKey + `');`
	for seq, line := range c.records["new"] {
		script += fmt.Sprintf("INSERT INTO transcript_events VALUES ('new', %d, '%s');", seq, line)
	}
	agenttest.Database(t, c.path("home/.openclaw/agents/main/agent/openclaw-agent.sqlite"), script)
	c.baton("import").has("Nothing new")
	c.baton("handoff", "--conversation", miraKey).hasTimes(1, "walnuts").hasTimes(1, "Porto")
}

// pluginDriver calls the plugin as a gateway would, once for each entry of its argument, and prints each answer.
const pluginDriver = `
const { default: plugin } = await import(process.argv[2]);
const handlers = {};
plugin.register({ on: (name, handler) => (handlers[name] = handler) });
for (const [name, event, context] of JSON.parse(process.argv[3])) console.log(JSON.stringify((await handlers[name](event, context)) ?? null));
`

func TestThePluginGivesAHandoffOnceOrKeepsItInTheSystemPrompt(t *testing.T) {
	w := connected(t)
	folder := filepath.Join(w.Home, ".openclaw")
	w.WriteFile(filepath.Join(folder, "openclaw.json"), "{commands: {ownerAllowFrom: ['telegram:1']}}")
	w.WriteFile(filepath.Join(folder, "agents/main/sessions/sessions.json"), `{"agent:main:main":{"sessionId":"old"}}`)
	w.WriteFile(filepath.Join(folder, "agents/main/sessions/old.jsonl"), `{"type":"message","id":"1","message":{"role":"user","content":"My locker is 4417."}}`+"\n")
	w.WriteFile("drive.mjs", pluginDriver)
	w.Run("baton", "init", "--yes")
	w.Run("baton", "import")
	fresh, spoken := object{"messages": []object{}}, object{"messages": []object{{"role": "assistant"}}}
	early := object{"sessionKey": mainKey, "sessionId": "a"}
	late := func(sender, trigger string) object {
		return object{"sessionKey": mainKey, "sessionId": "b", "runId": "r", "channel": "telegram", "senderId": sender, "trigger": trigger}
	}
	const build = "before_prompt_build"
	steps := []struct {
		name           string
		event, context object
		want           string
	}{
		{build, fresh, early, "prependContext"},
		{build, spoken, early, ""},
		{"after_compaction", object{}, early, ""},
		{build, spoken, early, "prependContext"},
		{build, fresh, late("1", "user"), "appendSystemContext"},
		{build, spoken, late("1", "user"), "appendSystemContext"},
		{build, spoken, late("1", "cron"), ""},
		{build, spoken, late("2", "user"), ""},
	}
	var calls [][]any
	for _, step := range steps {
		calls = append(calls, []any{step.name, step.event, step.context})
	}
	argument, _ := json.Marshal(calls)
	answers := strings.Split(w.Run("node", "drive.mjs", filepath.Join(folder, "extensions/baton/index.js"), string(argument)), "\n")
	for i, step := range steps {
		if got := gjson.Parse(answers[i]); got.Get("@keys.0").Str != step.want || step.want != "" && !strings.Contains(got.Raw, "4417") {
			t.Errorf("step %d: got %s, want %q", i+1, got.Raw, step.want)
		}
	}
}
