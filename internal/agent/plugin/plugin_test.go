package plugin_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/plugin"
	"github.com/baton/baton/session"
)

var baton = agent.Command{Binary: `C:\My "Tools"\baton.exe`, Home: "/h\n`${x}`"}

func newPlugin(t *testing.T) plugin.Plugin {
	return plugin.Plugin{
		Agent: "pi", Path: filepath.Join(t.TempDir(), "index.js"), Manifests: map[string]string{"package.json": "{}\n"},
		Source: `import { hook } from "../plugin/hook.js";` + "\nexport default hook;\n",
	}
}

func expectProblem(t *testing.T, p plugin.Plugin, command agent.Command, want string) {
	t.Helper()
	if problems := p.Diagnose(command); len(problems) != 1 || !strings.Contains(problems[0].What, want) {
		t.Errorf("got %v, want %q", problems, want)
	}
}

func TestAPluginIsOneFileThatNamesItsBinary(t *testing.T) {
	p := newPlugin(t)
	expectProblem(t, p, baton, "lacks")
	edits, err := p.Connect(baton)
	if err != nil || len(edits) != 2 {
		t.Fatal(edits, err)
	}
	script := string(edits[1].After)
	if want := `["C:\\My \"Tools\"\\baton.exe","hook","pi","--home","/h\n` + "`${x}`" + `"]`; !strings.Contains(script, want) ||
		strings.Contains(script, "hook.js") || strings.Count(script, "export ") != 1 {
		t.Errorf("want one export, no import of ours, and %s in:\n%s", want, script)
	}
	for _, edit := range edits { // as git may check them out of a dotfiles repository
		agenttest.Write(t, edit.Path, "\ufeff"+strings.ReplaceAll(string(edit.After), "\n", "\r\n"))
	}
	if problems := p.Diagnose(baton); problems != nil {
		t.Error(problems)
	}
	moved := agent.Command{Binary: "/opt/baton"}
	expectProblem(t, p, moved, "another binary")
	edits, err = p.Disconnect(moved, nil)
	if err != nil || len(edits) != 2 || edits[0].After != nil || edits[1].After != nil {
		t.Errorf("uninstalling gives %+v, %v", edits, err)
	}
	if err := os.Remove(edits[0].Path); err != nil {
		t.Fatal(err)
	}
	expectProblem(t, p, baton, "package.json")
}

func TestAFileOfTheUsersIsSpared(t *testing.T) {
	for _, name := range []string{"index.js", "package.json"} {
		p := newPlugin(t)
		agenttest.Write(t, filepath.Join(filepath.Dir(p.Path), name), "// mine\n")
		if _, err := p.Connect(baton); !errors.Is(err, agent.ErrNotOurs) {
			t.Errorf("%s: connecting gives %v", name, err)
		}
		if edits, err := p.Disconnect(baton, nil); len(edits) > 0 || err != nil {
			t.Errorf("%s: disconnecting gives %v, %v", name, edits, err)
		}
		expectProblem(t, p, baton, "did not put it there")
	}
}

func TestOnlyAWholePayloadIsAHook(t *testing.T) {
	hook, ours := plugin.Dialect{}.ParseHook([]byte(`{"moment":"command","session":"s","dir":"/w","command":"make","output":"no rule","failed":true}`))
	if want := (agent.Hook{Event: "command", Moment: session.CommandRan, Session: "s", Dir: "/w", Command: "make", Output: "no rule", Failed: true}); !ours || hook != want {
		t.Errorf("got %+v", hook)
	}
	for _, payload := range []string{``, `[]`, `{"moment":"start"}`, `{"moment":"lunch","session":"s"}`, `{"moment":"command","session":"s"}`} {
		if hook, ours := (plugin.Dialect{}).ParseHook([]byte(payload)); ours {
			t.Errorf("%s gives %+v", payload, hook)
		}
	}
}
