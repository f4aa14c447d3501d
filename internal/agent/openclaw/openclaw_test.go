package openclaw_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/openclaw"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

var claw openclaw.Agent

func TestFiles(t *testing.T) { agenttest.Run(t, claw) }

func TestDatabases(t *testing.T) {
	agenttest.RunDatabases(t, claw, "agents/main/agent/openclaw-agent.sqlite")
}

func FuzzFiles(f *testing.F) { agenttest.Fuzz(f, claw) }

func FuzzDatabase(f *testing.F) {
	agenttest.FuzzDatabases(f, claw, "agents/main/agent/openclaw-agent.sqlite")
}

// home returns an environment whose OpenClaw has these settings, and its state folder.
func home(t *testing.T, settings string) (config.Env, string) {
	dir := t.TempDir()
	state := filepath.Join(dir, ".openclaw")
	agenttest.Write(t, filepath.Join(state, "openclaw.json"), settings)
	return config.Env{UserHome: dir, Getenv: func(name string) string { return map[string]string{"HOME": dir}[name] }}, state
}

func prompt(members string) string {
	return `{"type":"message","id":"m1","timestamp":"2026-12-25T06:00:00Z","message":{"role":"user",` + members + "}}\n"
}

func inBlock(info string) string {
	return fmt.Sprintf(`"content":%q`, "Conversation info (untrusted metadata):\n```json\n"+info+"\n```\n\nhi")
}

func TestEachMessageGetsItsOwnAudienceAndOrigin(t *testing.T) {
	const (
		bare     = `"content":"hi"`
		mira     = bare + `,"__openclaw":{"senderIsOwner":false,"senderId":"U2","transport":{"channel":"slack"}}`
		owner    = bare + `,"__openclaw":{"senderIsOwner":true,"senderId":"1"}`
		nameless = bare + `,"__openclaw":{"senderIsOwner":false}`
	)
	for _, c := range []struct{ key, channel, message, want string }{
		{"main", "webchat", bare, "main owner owner"},
		{"main", "telegram", bare + `,"idempotencyKey":"k"`, "main owner owner"},
		{"main", "telegram", bare, "main unknown person"},
		{"main", "telegram", owner, "main owner owner"},
		{"main", "telegram", mira, "main contact:slack:u2 person"},
		{"main", "webchat", nameless, "main unknown person"},
		{"main", "telegram", inBlock(`{"sender_id":"1"}`), "main owner owner"},
		{"main", "telegram", inBlock(`{"sender_id":"2"}`), "main contact:telegram:2 person"},
		{"main", "webchat", inBlock(`{}`), "main unknown person"},
		{"main", "telegram", inBlock(`{"sender_id":"1"}`) + `,"__openclaw":{"senderIsOwner":false}`, "main unknown person"},
		{"slack:direct:u2", "slack", mira, "dm contact:slack:u2 person"},
		{"slack:work:direct:u2:thread:7", "slack", nameless, "dm contact:slack:u2 person"},
		{"direct:mira", "slack", bare, "dm contact:any:mira person"},
		{"telegram:direct:1", "telegram", owner, "dm owner owner"},
		{"telegram:dm:1", "telegram", inBlock(`{}`), "dm owner owner"},
		{"telegram:direct:2", "telegram", owner, "dm contact:telegram:2 owner"},
		{"telegram:group:-5:topic:9", "telegram", owner, "group group:telegram:-5 owner"},
		{"matrix:room:!a:example.test", "matrix", bare, "group group:matrix:!a:example.test person"},
		{"discord:channel:main", "discord", mira, "group group:discord:main person"},
		{"hook:gmail", "", bare, "  person"},
	} {
		_, state := home(t, `{commands: {ownerAllowFrom: ['telegram:1']}}`)
		folder := filepath.Join(state, "agents", "work", "sessions")
		agenttest.Write(t, filepath.Join(folder, "sessions.json"), fmt.Sprintf(`{"agent:work:%s":{"sessionId":"s","origin":{"provider":%q}}}`, c.key, c.channel))
		agenttest.Write(t, filepath.Join(folder, "s.jsonl"), prompt(c.message))
		s, e := firstOf(t, filepath.Join(folder, "s.jsonl"))
		if got := fmt.Sprint(s.Type, " ", e.Audience, " ", e.Origin); got != c.want || e.Text != "hi" {
			t.Errorf("%s, %s: got %q saying %q, want %q", c.key, c.message, got, e.Text, c.want)
		}
	}
}

func firstOf(t *testing.T, path string) (s session.Session, e session.Event) {
	t.Helper()
	if err := claw.Read(t.Context(), path, nil, func(batch agent.Batch) error {
		s, e = batch.Parts[0].Session, batch.Parts[0].Events[0]
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return s, e
}

func TestARetiredTranscriptFindsItsConversationOrKeepsToItself(t *testing.T) {
	const receipt = `{"type":"message","message":{"role":"assistant","model":"delivery-mirror",` +
		`"openclawDeliveryMirror":{"sourceMessageId":"telegram-final:agent:main:telegram:direct:7:7:110:0"}}}` + "\n"
	for _, c := range []struct{ id, records, want string }{
		{"s", prompt(`"content":"hi"`) + receipt, "agent:main:telegram:direct:7"},
		{"s", prompt(inBlock(`{"is_group_chat":true,"conversation_label":"#a"}`)), "agent:main:irc:group:#a"},
		{"s", prompt(inBlock(`{"is_group_chat":true,"conversation_label":"Twins"}`)), "s"},
		{"s", prompt(`"content":"[cron:j1 news] Read it."`), "agent:main:cron:j1"},
		{"s", prompt(`"content":"[cron:j1 news] I typed this.","__openclaw":{"senderIsOwner":false}`), "s"},
		{"deleted", prompt(`"content":"hi"`), "agent:main:telegram:direct:8"},
	} {
		_, state := home(t, "")
		folder := filepath.Join(state, "agents", "main")
		agenttest.Database(t, filepath.Join(folder, "agent", "openclaw-agent.sqlite"), `CREATE TABLE session_transcript_archives (session_id, session_key);
			INSERT INTO session_transcript_archives VALUES ('deleted', 'agent:main:telegram:direct:8')`)
		agenttest.Write(t, filepath.Join(folder, "sessions", "sessions.json"), `{"agent:main:irc:group:#a":{"origin":{"label":"#a"}},
			"agent:main:slack:channel:1":{"origin":{"label":"Twins"}},"agent:main:slack:channel:2":{"origin":{"label":"Twins"}}}`)
		path := filepath.Join(folder, "sessions", c.id+".jsonl.reset.2026-12-25T06-00-00.000Z")
		agenttest.Write(t, path, c.records)
		if s, _ := firstOf(t, path); s.Conversation != c.want || !s.Archived {
			t.Errorf("%s: got %+v, want %s", c.records, s, c.want)
		}
	}
}

func TestDiscoveryFindsEveryAgentsTranscriptsAndNoCopies(t *testing.T) {
	env, state := home(t, "")
	wanted := []string{"main/sessions/a.jsonl", "main/sessions/b.jsonl.deleted.T.1f.zst", "work/sessions/c-topic-1.jsonl.reset.T", "work/agent/openclaw-agent.sqlite"}
	for _, name := range append([]string{"main/sessions/a.trajectory.jsonl", "main/sessions/a.jsonl.lock", "main/sessions/a.checkpoint.1.jsonl"}, wanted...) {
		agenttest.Write(t, filepath.Join(state, "agents", name), "\n")
	}
	got := filepath.ToSlash(strings.ReplaceAll(strings.Join(claw.Transcripts(env), " "), filepath.Join(state, "agents")+string(filepath.Separator), ""))
	if got != strings.Join(wanted, " ") {
		t.Errorf("got %s", got)
	}
}

func TestAHookNamesWhoWouldReadItsAnswer(t *testing.T) {
	const (
		owned    = `commands: {ownerAllowFrom: ['telegram:1']},`
		apart    = `session: {dmScope: 'per-channel-peer'},`
		open     = `channels: {telegram: {dmPolicy: 'open'}},`
		atMain   = `"key":"agent:main:main","channel":"webchat"`
		fromChat = `"key":"agent:main:main","channel":"telegram","sender":`
	)
	for _, c := range []struct{ settings, payload, want string }{
		{"", atMain, "owner true"},
		{apart + open, atMain, "owner false"},
		{open, atMain, "unknown false"},
		{owned + open, fromChat + `"1"`, "unknown false"},
		{owned + `channels: {slack: {accounts: {a: {allowFrom: ['U9']}}}}`, atMain, "unknown false"},
		{`channels: {telegram: {allowFrom: [1, 2]}}`, fromChat + `"1"`, "unknown false"},
		{`channels: {telegram: {allowFrom: [1]}}`, fromChat + `"1"`, "owner true"},
		{owned, fromChat + `"2"`, "unknown false"},
		{owned, fromChat + `""`, "unknown false"},
		{apart + `bindings: [{session: {groupScope: 'main'}}]`, atMain, "unknown false"},
		{"broken", atMain, "unknown false"},
		{owned, `"key":"agent:main:telegram:direct:1"`, "owner false"},
		{owned, `"key":"agent:main:slack:direct:1"`, "contact:slack:1 false"},
		{owned, `"key":"agent:main:telegram:group:-5","sender":"1"`, "group:telegram:-5 false"},
		{owned, `"key":"agent:main:something:new"`, "unknown false"},
		{owned, `"key":""`, "unknown false"},
	} {
		env, _ := home(t, "{"+c.settings+"}")
		hook, ours := claw.ParseHook([]byte(`{"moment":"start","session":"s",` + c.payload + "}"))
		claw.Identify(env, &hook)
		if got := fmt.Sprint(hook.Audience, " ", hook.Unguarded); !ours || got != c.want || hook.Chat.Conversation == "" {
			t.Errorf("%s with %s: got %s, want %s", c.payload, c.settings, got, c.want)
		}
	}
}

func TestSettingsAreConnectedAndGivenBackByteForByte(t *testing.T) {
	baton := agent.Command{Binary: "/opt/baton"}
	for before, want := range map[string]string{
		"{}": `"allowConversationAccess"`,
		"\ufeff// mine\r\n{\r\n  plugins: { allow: ['memo',], entries: {} },\r\n  mcp: {servers: {mine: {command: 'x'}}},\r\n}\r\n": `"baton",]`,
		"{plugins: {allow: []}}":                      "allow: []",
		"{meta: {lastTouchedVersion: '2026.2.26'}}\n": `{"baton":{"enabled":true}}}}` + "\n",
	} {
		env, state := home(t, before)
		path, blanks := filepath.Join(state, "openclaw.json"), agent.Blanks{}
		each := func(plan func(agent.Setting) ([]agent.Edit, error)) string {
			for _, setting := range []agent.Setting{claw.Hooks(env), claw.Server(env)} {
				if setting == nil {
					continue
				}
				edits, err := plan(setting)
				if err != nil {
					t.Fatal(err)
				}
				for _, edit := range edits {
					agenttest.Write(t, edit.Path, string(edit.After))
					for pointer, space := range edit.Blanks {
						blanks[pointer] = space
					}
				}
			}
			data, _ := os.ReadFile(path)
			return string(data)
		}
		connect := func(s agent.Setting) ([]agent.Edit, error) { return s.Connect(baton) }
		connected := each(connect)
		if problems := claw.Hooks(env).Diagnose(baton); !strings.Contains(strings.Join(strings.Fields(connected), ""), strings.Join(strings.Fields(want), "")) || len(problems) > 0 || each(connect) != connected {
			t.Errorf("got %v for:\n%s", problems, connected)
		}
		if after := each(func(s agent.Setting) ([]agent.Edit, error) {
			return s.Disconnect(baton, map[string]agent.Blanks{path: blanks})
		}); after != before {
			t.Errorf("got back %q, want %q", after, before)
		}
	}
}

func TestBrokenSettingsAreLeftAloneAndTheirLineNamed(t *testing.T) {
	env, _ := home(t, "{\n  a: 1\n  b: 2\n}")
	if edits, err := claw.Hooks(env).Connect(agent.Command{Binary: "/opt/baton"}); err == nil || !strings.Contains(err.Error(), "openclaw.json: line 3") {
		t.Errorf("got %d edits and %v", len(edits), err)
	}
}
