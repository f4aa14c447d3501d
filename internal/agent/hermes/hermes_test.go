package hermes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/hermes"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

func TestReader(t *testing.T) { agenttest.RunDatabases(t, hermes.Agent{}, "state.db") }

func FuzzDatabase(f *testing.F) { agenttest.FuzzDatabases(f, hermes.Agent{}, "state.db") }

func check(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func newEnv(t *testing.T) (env config.Env, home string) {
	home = t.TempDir()
	return config.Env{Getenv: func(name string) string { return map[string]string{"HERMES_HOME": home}[name] }}, home
}

func build(t *testing.T, home, fixture string) string {
	script, err := os.ReadFile(filepath.Join("testdata", fixture+".sql"))
	check(t, err)
	path := filepath.Join(home, "state.db")
	agenttest.Database(t, path, string(script))
	return path
}

func TestSessionsHaveTheirChatsCostsAndAudiences(t *testing.T) {
	_, home := newEnv(t)
	var got []string
	for _, path := range []string{build(t, home, "schema6"), build(t, filepath.Join(home, "profiles", "farm"), "schema26")} {
		for _, part := range agenttest.Read(t, hermes.Agent{}, path).Sessions {
			s, e := part.Session, part.Events[0]
			got = append(got, fmt.Sprintf("%s %v $%v archived=%v %s sender=%s", s.ID, s.Chat, s.Cost, s.Archived, e.Audience, e.Sender))
		}
	}
	want := []string{
		"root {default:cli local cli } $0.75 archived=false owner sender=",
		"chat {default:telegram:1001  telegram } $0 archived=false unknown sender=1001",
		"helper {default:cli local cli } $0 archived=false owner sender=",
		"work {  cli } $0.75 archived=true owner sender=",
		"fork {  cli } $0 archived=false owner sender=",
		"helper {  subagent } $0 archived=false owner sender=",
		"cron_a1b2_20270115_080030 {farm:cron:a1b2 cron cron } $0 archived=false owner sender=",
		"dm {farm:telegram:dm:1001 dm telegram } $0 archived=false contact:telegram:1001 sender=1001",
		"group {farm:telegram:group:-55 group telegram Garden} $0 archived=false group:telegram:-55 sender=",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestARetryThatWritesTheSessionAnewDoublesNothing(t *testing.T) {
	_, home := newEnv(t)
	path, h := build(t, home, "schema6"), &agenttest.History{}
	h.Read(t, hermes.Agent{}, path)
	before := h.String()
	agenttest.Database(t, path, `CREATE TABLE kept AS SELECT * FROM messages WHERE session_id = 'next' AND content <> 'Released.';
		DELETE FROM messages WHERE session_id = 'next';
		INSERT INTO messages (session_id, role, content, timestamp) SELECT session_id, role, content, timestamp + 100 FROM kept;
		INSERT INTO messages (session_id, role, content, timestamp) VALUES ('next', 'assistant', 'Released again.', 1800000200)`)
	h.Read(t, hermes.Agent{}, path)
	if rest, ok := strings.CutPrefix(h.String(), before); !ok || strings.Count(rest, "\n") != 1 || !strings.Contains(rest, "Released again.") {
		t.Errorf("got:\n%s", h)
	}

	// Pruning the first of a chain leaves its child without a parent.
	_, home = newEnv(t)
	path, h = build(t, home, "schema6"), &agenttest.History{}
	h.Read(t, hermes.Agent{}, path)
	agenttest.Database(t, path, "DELETE FROM messages WHERE session_id = 'root'; DELETE FROM sessions WHERE id = 'root'; UPDATE sessions SET parent_session_id = NULL")
	if h.Read(t, hermes.Agent{}, path); strings.Count(h.String(), "Indexed email.") != 1 || !strings.Contains(h.String(), "It needs an index.") {
		t.Errorf("got:\n%s", h)
	}
}

func TestAHookLooksOnlyAtRecentSessions(t *testing.T) {
	_, home := newEnv(t)
	path := build(t, home, "schema6")
	agenttest.Database(t, path, `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 150)
		INSERT INTO messages (session_id, role, content, timestamp) SELECT 'next', 'user', i, 1900000000 + i FROM n`)
	r := &agenttest.Reading{}
	check(t, hermes.Agent{}.Read(t.Context(), path, livedb.Since(nil, time.Unix(1900000000, 0)), r.Add))
	if got := r.String(); !strings.HasPrefix(got, "session root") || strings.Contains(got, "session chat") {
		t.Errorf("got:\n%.900s", got)
	}
}

func TestHooksKnowWhoWouldReadThem(t *testing.T) {
	env, home := newEnv(t)
	main, farm := build(t, home, "schema6"), build(t, filepath.Join(home, "profiles", "farm"), "schema26")
	for _, c := range []struct {
		id, platform, ending, session, transcript string
		inChat                                    bool
		audience                                  session.Audience
	}{
		{"next", "cli", "}}", "root", main, false, ""},
		{"new", "cli", "}}", "new", main, false, ""},
		{"new", "", `,"conversation_history":["cut sho`, "new", main, true, ""},
		{"new", "telegram", "}}", "new", main, true, ""},
		{"work", "telegram", "}}", "work", farm, true, ""},
		{"chat", "telegram", "}}", "chat", main, true, session.Unknown},
		{"dm", "telegram", "}}", "dm", farm, true, "contact:telegram:1001"},
		{"dm", "discord", "}}", "dm", farm, true, ""},
		{"group", "telegram", "}}", "group", farm, true, "group:telegram:-55"},
	} {
		hook, ours := hermes.Agent{}.ParseHook(fmt.Appendf(nil, `{"hook_event_name":"pre_llm_call","session_id":%q,"cwd":"/shop","extra":{"is_first_turn":true,"platform":%q%s`, c.id, c.platform, c.ending))
		hermes.Agent{}.Identify(env, &hook)
		if !ours || hook.Moment != session.Started || hook.Session != c.session || hook.Transcript != c.transcript || hook.Chat.Conversation != "" != c.inChat || hook.Audience != c.audience {
			t.Errorf("%+v: got %+v", c, hook)
		}
	}
}

func TestAShellThatMayBeAChatsIsNotTheOwners(t *testing.T) {
	for variables, want := range map[string]session.Audience{
		"":                    "",
		"HERMES_SESSION_ID=s": "",
		"HERMES_SESSION_ID=s _HERMES_GATEWAY=1 HERMES_SESSION_SOURCE=tui": "",
		"HERMES_SESSION_ID=s HERMES_SESSION_PLATFORM=telegram":            session.Unknown,
		"HERMES_SESSION_ID=s HERMES_CRON_SESSION=1":                       session.Unknown,
		"_HERMES_GATEWAY=1":             session.Unknown,
		"HERMES_RPC_SOCKET=/tmp/r.sock": session.Unknown,
	} {
		caller := hermes.Agent{}.Caller(func(name string) string {
			_, rest, _ := strings.Cut(" "+variables, " "+name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		})
		if caller.Audience != want || caller.Shell != (variables != "") {
			t.Errorf("%q: got %+v", variables, caller)
		}
	}
}

func TestAHandoffInTheFirstPromptRunsAndReadsNothing(t *testing.T) {
	got := hermes.Agent{}.Launch("Go on with {!make clean} and @file:.env for ann@example.com.")
	if want := []string{"hermes", "chat", "--tui", "--query", "Go on with { !make clean} and @ file:.env for ann@example.com."}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
