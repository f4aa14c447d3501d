package agenttest

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/property"
)

// Write writes a file and its folders, and returns its path.
func Write(t rapid.TB, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return filepath.Clean(path)
}

// RunSettings checks an agent whose hooks and server go in JSON files, one or two.
func RunSettings(t *testing.T, host agent.Installer) {
	env := config.Env{UserHome: t.TempDir(), Getenv: func(string) string { return "" }}
	in := installation{settings: []agent.Setting{host.Hooks(env), host.Server(env)}, baton: agent.Command{Binary: "/opt/baton"}}
	for _, setting := range in.settings {
		edits, err := setting.Connect(in.baton)
		check(t, err)
		in.paths = append(in.paths, edits[0].Path)
	}
	t.Run("gives back the same bytes", func(t *testing.T) { property.Check(t, in.givesBackTheSameBytes) })
	t.Run("names the line of a broken file", in.namesTheBrokenLine)
}

type installation struct {
	settings []agent.Setting
	paths    []string
	baton    agent.Command
}

// each makes the edits of each setting in turn, and returns how many there were.
func (in installation) each(t rapid.TB, blanks map[string]agent.Blanks, plan func(agent.Setting) ([]agent.Edit, error)) (count int) {
	for _, setting := range in.settings {
		edits, err := plan(setting)
		check(t, err)
		for _, edit := range edits {
			count, blanks[edit.Path] = count+1, merged(blanks[edit.Path], edit.Blanks)
			Write(t, edit.Path, string(edit.After))
		}
	}
	return count
}

func merged(a, b agent.Blanks) agent.Blanks {
	both := agent.Blanks{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

func (in installation) givesBackTheSameBytes(t *rapid.T) {
	j := DrawJSON(t)
	theirs := j.Some("{}", `"sessionStart":`+j.Some("[]", `{"command":"mine"}`), `"SessionStart":`+j.Some("[]", `{"hooks":[{"command":"mine"}]}`))
	members := Some(t, `"version": 1`, `"hooks":`+theirs, `"mcpServers":`+j.Some("{}", `"mine":{"command":"mine"}`))
	before := rapid.SampledFrom([]string{"", j.File(strings.Join(append(members, `"last": 0`), ","))}).Draw(t, "file")
	for _, path := range in.paths {
		Write(t, path, before)
	}
	blanks := map[string]agent.Blanks{}
	connect := func(s agent.Setting) ([]agent.Edit, error) { return s.Connect(in.baton) }
	if first, again := in.each(t, blanks, connect), in.each(t, blanks, connect); first != len(in.settings) || again != 0 {
		t.Fatalf("connecting made %d edits, and then %d more", first, again)
	}
	for _, setting := range in.settings {
		if problems := setting.Diagnose(in.baton); len(problems) > 0 {
			t.Fatalf("once connected: %v", problems)
		}
	}
	in.each(t, map[string]agent.Blanks{}, func(s agent.Setting) ([]agent.Edit, error) { return s.Disconnect(in.baton, blanks) })
	for i, path := range in.paths {
		if after, _ := os.ReadFile(path); !bytes.Equal(after, []byte(before)) || len(in.settings[i].Diagnose(in.baton)) == 0 {
			t.Fatalf("%s is now:\n%s\nand was:\n%s", path, after, before)
		}
	}
}

func (in installation) namesTheBrokenLine(t *testing.T) {
	for i, setting := range in.settings {
		Write(t, in.paths[i], "{\n  // mine\n  \"a\": 1\n  \"b\": 2\n}\n")
		edits, err := setting.Connect(in.baton)
		if problems := setting.Diagnose(in.baton); len(edits) > 0 || err == nil || len(problems) != 1 ||
			!strings.Contains(err.Error(), in.paths[i]+": line 4") || problems[0].What != err.Error() {
			t.Errorf("got %d edits, %v and %v", len(edits), err, problems)
		}
	}
}
