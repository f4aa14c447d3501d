package hermes_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/hermes"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/property"
)

// installation edits a config.yaml as init and uninstall do.
type installation struct {
	t      rapid.TB
	env    config.Env
	path   string
	blanks agent.Blanks
}

func (in installation) write(text string) { check(in.t, os.WriteFile(in.path, []byte(text), 0o600)) }

func (in installation) apply(plan func(agent.Setting) ([]agent.Edit, error)) string {
	for _, setting := range []agent.Setting{hermes.Agent{}.Hooks(in.env), hermes.Agent{}.Server(in.env)} {
		edits, err := plan(setting)
		check(in.t, err)
		for _, edit := range edits {
			in.write(string(edit.After))
			maps.Copy(in.blanks, edit.Blanks)
		}
	}
	data, err := os.ReadFile(in.path)
	check(in.t, err)
	return string(data)
}

func (in installation) connect(baton agent.Command) string {
	return in.apply(func(s agent.Setting) ([]agent.Edit, error) { return s.Connect(baton) })
}

func (in installation) disconnect(baton agent.Command) string {
	return in.apply(func(s agent.Setting) ([]agent.Edit, error) {
		return s.Disconnect(baton, map[string]agent.Blanks{in.path: in.blanks})
	})
}

func decode(t rapid.TB, text string) (settings map[string]any) {
	check(t, yaml.Unmarshal([]byte(text), &settings))
	return settings
}

func TestUninstallGivesBackTheSameBytes(t *testing.T) {
	env, home := newEnv(t)
	baton, moved := agent.Command{Binary: "/opt/é #1/baton", Home: `/it's "here"`}, agent.Command{Binary: "/bin/baton"}
	property.Check(t, func(t *rapid.T) {
		one := func(forms ...string) string { return rapid.SampledFrom(forms).Draw(t, "form") }
		before := one("", "---\n", "# Mine\n\n") + strings.Join(agenttest.Some(t,
			"model:\n  default: é # a note\n", "prompt: |\n  hooks:\n  # no comment\n\n  end\nx: 1\n", "\n# hooks:\n#   a: b\n", "list:\n- a\n- b\n",
			one("hooks:\n", "hooks: {}\n", "hooks:  null # none\n", "hooks:\n  # none yet\n", "hooks:\n  pre_llm_call: []\n  on_session_end:\n",
				"hooks:\n    pre_llm_call:\n    - command: mine # x\n      timeout: 5\n\n    # more\n    output_spill: {a: 1}\n",
				"hooks:\n  pre_llm_call:\n    -\n      command: baton hook hermes | tee log\n",
				`hooks: {pre_llm_call: [{command: "mine ]", timeout: 5}], on_session_end: [ ]}`+"\n", "hooks:\n  pre_llm_call: [\n    {command: mine}\n  ]\n"),
			one("mcp_servers:\n", "mcp_servers: {}\n", "mcp_servers:\n  other:\n    args:\n    - a\n", "'mcp_servers': {other: {command: x}}\n"),
		), "")
		before = agenttest.Saved(t, strings.TrimSuffix(before, one("", "\n")))
		in := installation{t, env, filepath.Join(home, "config.yaml"), agent.Blanks{}}
		in.write(before)
		in.connect(moved)
		after := in.connect(baton)
		if again := in.connect(baton); again != after || strings.Count(after, "hook hermes --home") != 3 || strings.Contains(after, moved.Binary) ||
			len(hermes.Agent{}.Server(env).Diagnose(baton)) > 0 || strings.Count(after, "mine") != strings.Count(before, "mine") {
			t.Fatalf("connected:\n%s\nand again:\n%s", after, again)
		}
		for key, value := range decode(t, before) {
			if key != "hooks" && key != "mcp_servers" && !reflect.DeepEqual(decode(t, after)[key], value) {
				t.Fatalf("%s has changed:\n%s", key, after)
			}
		}
		if got := in.disconnect(baton); got != before {
			t.Fatalf("got:\n%q\nwant:\n%q\nfrom:\n%s", got, before, after)
		}
	})
}

func TestUninstallAfterHermesHasRewrittenTheFile(t *testing.T) {
	env, home := newEnv(t)
	in, baton := installation{t, env, filepath.Join(home, "config.yaml"), agent.Blanks{}}, agent.Command{Binary: "/bin/baton"}
	in.write("model: a\n")
	rewritten, err := yaml.Marshal(decode(t, in.connect(baton)))
	check(t, err)
	in.write(string(rewritten))
	if got := in.disconnect(baton); got != "model: a\n" {
		t.Errorf("got:\n%s\nfrom:\n%s", got, rewritten)
	}
}

func TestABrokenProfileIsNamedAndTheOthersAreConnected(t *testing.T) {
	env, home := newEnv(t)
	check(t, os.MkdirAll(filepath.Join(home, "profiles", "farm"), 0o700))
	for text, line := range map[string]int{
		"a: 1\nb:\n  c: 1\n d: 2\ne: 3\n": 4, "a: 1\nb: [1,\nc: 2\n": 2, "a: 1\n\tb: 2\n": 2, "a: b: c\n": 1, "a: 1\nb: *none\n": 2,
		"- a\n": 1, "a: 1\nhooks: off\n": 2, "a: &a {}\nhooks: *a\n": 2,
	} {
		installation{t: t, path: filepath.Join(home, "config.yaml")}.write(text)
		edits, err := hermes.Agent{}.Hooks(env).Connect(agent.Command{Binary: "/bin/baton"})
		if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("config.yaml: line %d:", line)) || len(edits) != 1 || !strings.Contains(edits[0].Path, "farm") {
			t.Errorf("%q: %d edits, and %v", text, len(edits), err)
		}
	}
}

func TestDoctorAsksForConsent(t *testing.T) {
	env, home := newEnv(t)
	in, baton := installation{t, env, filepath.Join(home, "config.yaml"), agent.Blanks{}}, agent.Command{Binary: "/bin/baton"}
	diagnosis := func() string { return fmt.Sprint(hermes.Agent{}.Hooks(env).Diagnose(baton)) }
	connected := in.connect(baton)
	installation{t: t, path: filepath.Join(home, "shell-hooks-allowlist.json")}.write(`{"approvals": [
		{"event": "pre_llm_call", "command": "'/bin/baton' hook hermes"}, {"event": "on_session_end", "command": "other"}]}`)
	if got := diagnosis(); !strings.Contains(got, "approve them: on_session_end, on_session_finalize") {
		t.Errorf("got %s", got)
	}
	if in.write(connected + "hooks_auto_accept: true\n"); diagnosis() != "[]" {
		t.Errorf("got %s", diagnosis())
	}
}
