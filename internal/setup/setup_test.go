//go:build !windows

package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

const (
	claudeFile    = ".claude/settings.json"
	codexFile     = ".codex/hooks.json"
	claudeServers = ".claude.json"
	codexServers  = ".codex/config.toml"
)

// machine is a home folder with both agents in it.
type machine struct {
	*testing.T
	env config.Env
}

func newMachine(t *testing.T, batonHome string) machine {
	home := t.TempDir()
	t.Setenv("PATH", t.TempDir())
	env, err := config.NewEnv(func(name string) string { return map[string]string{"HOME": home, "BATON_HOME": batonHome}[name] })
	m := machine{t, env}
	m.check(err)
	m.check(os.Mkdir(m.path(".claude"), 0o700))
	m.check(os.Mkdir(m.path(".codex"), 0o700))
	return m
}

func (m machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) path(name string) string { return filepath.Join(m.env.UserHome, name) }

func (m machine) write(name, text string, mode fs.FileMode) {
	m.check(safefile.WriteDurably(m.path(name), []byte(text), mode))
}

// files describes each file by its own mode, its target's mode and its content.
func (m machine) files() map[string]string {
	files := map[string]string{}
	for _, path := range agent.FilesUnder(m.env.UserHome, "") {
		link, _ := os.Lstat(path)
		target, _ := os.Stat(path)
		data, err := os.ReadFile(path)
		m.check(err)
		files[strings.TrimPrefix(path, m.env.UserHome+"/")] = fmt.Sprintf("%v %v %s", link.Mode().Type(), target.Mode(), data)
	}
	return files
}

func (m machine) expect(want map[string]string) {
	m.Helper()
	if got := m.files(); !maps.Equal(got, want) {
		m.Errorf("got  %q\nwant %q", got, want)
	}
}

func (m machine) plan() Plan {
	plan, err := Connect(m.env)
	m.check(err)
	return plan
}

func (m machine) connect()    { m.check(m.plan().Apply(time.Now())) }
func (m machine) disconnect() { m.check(Disconnect(m.env).Apply(time.Now())) }

func TestInitTwiceChangesNothingAndUninstallUndoesIt(t *testing.T) {
	for name, prepare := range map[string]func(m machine){
		"no settings": func(machine) {},
		"empty files": func(m machine) {
			m.write(claudeFile, "", 0o644)
			m.write(codexFile, "{}", 0o600)
			m.write(codexServers, "", 0o600)
		},
		"empty hooks": func(m machine) {
			m.write(claudeFile, "\ufeff{\r\n  \"env\": {\"KEY\": \"hunter2\"}, // hunter2\r\n  \"hooks\": {}\r\n}", 0o640)
			m.write(codexFile, `{"hooks": {"Stop": [ /* hunter2 */ ]}}`, 0o444)
		},
		"servers": func(m machine) {
			m.write(claudeServers, "{\n  \"mcpServers\": {},\n  \"key\": \"hunter2\"\n}", 0o600)
			m.write(codexServers, "[mcp_servers.docs] # hunter2\r\ncommand = 'docs'", 0o644)
		},
		"a link": func(m machine) {
			m.write("dotfiles/claude.json", "{\n  \"model\": \"m\"\n}\n", 0o664)
			m.check(os.Symlink("../dotfiles/claude.json", m.path(claudeFile)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "~/baton")
			prepare(m)
			before := m.files()
			m.connect()
			connected := m.files()
			if problems := Diagnose(m.env, "claude-code"); len(problems) > 0 || strings.Contains(connected["baton/installed.json"], "hunter2") {
				t.Errorf("got %v and %s", problems, connected["baton/installed.json"])
			}
			m.connect()
			m.expect(connected)
			m.disconnect()
			m.expect(before)
		})
	}
}

func TestABrokenFileIsUntouchedAndHoldsUpNoOtherAgent(t *testing.T) {
	m := newMachine(t, "~/baton")
	m.write(claudeFile, "{\n  \"model\": m\n}", 0o600)
	before, plan := m.files(), m.plan()
	m.check(plan.Apply(time.Now()))
	if !strings.Contains(fmt.Sprint(plan.Failures), "settings.json: line 2") || !slices.Equal(plan.Agents, []string{"codex"}) {
		t.Errorf("got %v and %v", plan.Agents, plan.Failures)
	}
	if after := m.files(); after[claudeFile] != before[claudeFile] || after[codexFile] == "" {
		t.Errorf("got %q", after)
	}
}

func TestWhatAClientWroteSinceThePlanIsKept(t *testing.T) {
	m := newMachine(t, "~/baton")
	plan := m.plan()
	m.write(claudeFile, `{"model":"m"}`, 0o600)
	m.write(claudeServers, `{"mcpServers":{}}`, 0o600)
	m.write(codexServers, "model = 'm'\n", 0o600)
	before := m.files()
	m.check(plan.Apply(time.Now()))
	if again := m.plan(); len(again.Edits) > 0 {
		t.Errorf("%s was not edited", again.Edits[0].Path)
	}
	m.disconnect()
	m.expect(before)
}

func TestAnEditWaitsForClaudeCodesLock(t *testing.T) {
	m := newMachine(t, "~/baton")
	lock := m.path(claudeServers + ".lock")
	edits := slices.DeleteFunc(m.plan().Edits, func(edit agent.Edit) bool { return edit.Lock != lock })
	m.check(os.Mkdir(lock, 0o700))
	saved := make(chan error, 1)
	time.AfterFunc(100*time.Millisecond, func() {
		saved <- errors.Join(os.WriteFile(m.path(claudeServers), []byte(`{"starts":2}`), 0o600), os.Remove(lock))
	})
	m.check(errors.Join(Plan{Edits: edits, env: m.env, connecting: true}.Apply(time.Now()), <-saved))
	if _, err := os.Stat(lock); err == nil || !strings.Contains(m.files()[claudeServers], `{"starts":2,"mcpServers":`) {
		t.Errorf("the lock was left, or a write was lost: %q", m.files()[claudeServers])
	}
}

func TestClaudeCodesServersAreSoughtWhereItKeepsThem(t *testing.T) {
	m := newMachine(t, "~/baton")
	expect := func(name string) {
		t.Helper()
		if got := m.plan().Edits[1].Path; got != m.path(name) {
			t.Errorf("got %s, want %s", got, name)
		}
	}
	expect(claudeServers)
	m.env.Getenv = func(name string) string { return map[string]string{"CLAUDE_CONFIG_DIR": "~/work"}[name] }
	m.write("work/settings.json", "", 0o600)
	expect("work/.claude.json")
	m.write("work/.config.json", "{}", 0o600)
	expect("work/.config.json")
}

func TestAServerThatCannotBeRegisteredHoldsUpNoHook(t *testing.T) {
	m := newMachine(t, "~/baton")
	m.write(claudeServers, `{"mcpServers":{"baton":{"command":"relay"}}}`, 0o600)
	m.write(codexServers, "model = 'm'\n[broken\n", 0o600)
	before, plan := m.files(), m.plan()
	m.check(plan.Apply(time.Now()))
	if len(plan.Agents) != 2 || len(plan.Spared) != 1 || len(plan.Failures) != 1 || !strings.Contains(plan.Failures[0].Error(), "config.toml: line 2") {
		t.Errorf("got %v, %v and %v", plan.Agents, plan.Spared, plan.Failures)
	}
	if after := m.files(); after[claudeServers] != before[claudeServers] || after[codexServers] != before[codexServers] {
		t.Errorf("got %q", after)
	}
	agents := Examine(t.Context(), m.env).Agents
	if claude, codex := agents[0], agents[1]; !claude.Works || claude.MCP || len(claude.Problems) != 1 || len(codex.Problems) != 1 {
		t.Errorf("got %+v", agents)
	}
}

func TestTheDiffOfAHugeFileShowsOnlyTheChange(t *testing.T) {
	for between, want := range map[string]string{"\n": "  + new\n", " ": "  + …new …\n"} {
		half := strings.Repeat("old"+between, 500_000)
		if got := Diff(agent.Edit{Before: []byte(half + half), After: []byte(half + "new" + between + half)}); got != want {
			t.Errorf("got %.100q, want %q", got, want)
		}
	}
}

func TestUninstallAndPurgeSpareTheUsersFilesInASharedFolder(t *testing.T) {
	m := newMachine(t, "~")
	m.write("bin/backup", "mine", 0o700)
	m.write("go-build/exe/baton", "program", 0o700)
	before, plan := m.files(), connect(m.env, Binary{Path: m.path("bin/baton"), CopyOf: m.path("go-build/exe/baton")})
	m.check(plan.Apply(time.Now()))
	if m.files()["bin/baton"] != before["go-build/exe/baton"] {
		t.Error("the binary was not copied")
	}
	m.disconnect()
	m.expect(before)
	m.write("baton.db", "history", 0o600)
	m.check(Purge(m.env))
	m.expect(before)
}

func TestWithoutAHomeNoSettingsAreEdited(t *testing.T) {
	m := newMachine(t, "~/baton")
	m.write("bin/claude", "", 0o700)
	t.Setenv("PATH", m.path("bin"))
	t.Chdir(m.env.UserHome)
	m.env.UserHome = ""
	if plan := m.plan(); len(plan.Edits) > 0 || !strings.Contains(fmt.Sprint(plan.Failures), "HOME is not set") {
		t.Errorf("got %d edits and %v", len(plan.Edits), plan.Failures)
	}
}

func TestAProgramBuiltByGoRunIsKnownByItsPath(t *testing.T) {
	for path, want := range map[string]bool{
		"/tmp/go-build123/b001/exe/baton":                    true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/baton": true,
		"/home/ada/go/bin/baton":                             false,
	} {
		if isBuiltByGoRun(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestDoctorSaysPerAgentWhatStopsCapture(t *testing.T) {
	m := newMachine(t, "~/baton")
	expect := func(claude, codex string) {
		t.Helper()
		for i, a := range Examine(t.Context(), m.env).Agents[:2] {
			if want := []string{claude, codex}[i]; a.Works != (want == "") || !strings.Contains(fmt.Sprint(a.Problems), want) {
				t.Errorf("%s: got %+v, want %q", a.Agent, a, want)
			}
		}
	}
	expect("no baton hook", "no baton hook")
	m.connect()
	expect("", "not trusted")
	m.write(".claude/projects/p/s1.jsonl", `{"timestamp":"`+time.Now().Add(time.Hour).Format(time.RFC3339)+`"}`, 0o600)
	expect("fired no hook", "not trusted")
	m.write(claudeFile, `{"disableAllHooks":true}`, 0o600)
	m.connect()
	expect("all hooks are turned off", "not trusted")
	m.check(connect(m.env, Binary{Path: m.path("gone/baton")}).Apply(time.Now()))
	expect("which is gone", "which is gone")
}
