package hooks_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/property"
)

var baton = agent.Command{Binary: "/opt/baton"}

// settings is a file that edits are applied to.
type settings struct {
	hooks.File
	t      rapid.TB
	blanks map[string]agent.Blanks
}

func newSettings(t rapid.TB, dir, text string) *settings {
	s := &settings{File: hooks.File{Agent: "codex", Path: filepath.Join(dir, "hooks.json"), AfterTool: []string{"PostToolUse"}}, t: t, blanks: map[string]agent.Blanks{}}
	s.apply([]agent.Edit{{After: []byte(text)}}, nil)
	return s
}

func (s *settings) apply(edits []agent.Edit, err error) string {
	s.t.Helper()
	for _, edit := range edits {
		err = os.WriteFile(s.Path, edit.After, 0o600)
	}
	data, _ := os.ReadFile(s.Path)
	if err != nil {
		s.t.Fatalf("%v in:\n%s", err, data)
	}
	return string(data)
}

func (s *settings) connect(command agent.Command) string {
	edits, err := s.Connect(command)
	if len(edits) > 0 && s.blanks[s.Path] == nil {
		s.blanks[s.Path] = edits[0].Blanks
	}
	return s.apply(edits, err)
}

func (s *settings) disconnect() string { return s.apply(s.Disconnect(baton, s.blanks)) }

func anySettings(t *rapid.T) string {
	j := agenttest.DrawJSON(t)
	event := func(name string) string {
		return `"` + name + `":` + j.Gap() + j.Some("[]", `{"hooks": []}`, `{"matcher":"","hooks":[{"type":"command","command":"say <done> && true"}]}`)
	}
	return j.File(`"hooks": ` + j.Some("{}", event("Stop"), event("SessionStart"), event("PreToolUse"), event("PostToolUse")))
}

func expectRoundTrip(t rapid.TB, dir, before string) {
	s := newSettings(t, dir, before)
	after := s.connect(baton)
	if _, problems := s.Inspect(baton); len(problems) > 0 || json.Valid([]byte(before)) && !json.Valid([]byte(after)) {
		t.Fatalf("%v in:\n%s", problems, after)
	}
	if strings.Contains(before, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
		t.Fatalf("mixed line endings: %q", after)
	}
	if edits, err := s.Connect(baton); len(edits) > 0 || err != nil {
		t.Fatalf("connecting again gave %d edits and %v", len(edits), err)
	}
	if got := s.disconnect(); got != before {
		t.Fatalf("got\n%q\nwant\n%q", got, before)
	}
}

func TestDisconnectingGivesBackTheSameBytes(t *testing.T) {
	dir := t.TempDir()
	for _, before := range []string{"", "\ufeff \n", "{}", `{"a":1,}`, "{\"a\":1 // b\r\n}", "{\n}\n", `{"hooks": {}}`, "{\n  \"hooks\": {\"Stop\": [ ]}\n}\n"} {
		expectRoundTrip(t, dir, before)
	}
	property.Check(t, func(t *rapid.T) { expectRoundTrip(t, dir, anySettings(t)) })
}

func TestHooksAreAddedLastAndInTheFilesOwnStyle(t *testing.T) {
	got := newSettings(t, t.TempDir(), "{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\"hooks\": []} // mine\n\t\t]\n\t}\n}\n").connect(baton)
	want := "{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\"hooks\": []}, // mine\n\t\t\t{\n\t\t\t\t\"hooks\": [\n\t\t\t\t\t{\n\t\t\t\t\t\t\"type\": \"command\",\n"
	if !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestOnlyTheHookAfterAToolIsLimitedToTheShell(t *testing.T) {
	s := newSettings(t, t.TempDir(), "")
	text := s.connect(baton)
	found, _ := s.Inspect(baton)
	if found.Document.Get("hooks.PostToolUse.0.matcher").Str != "Bash" || strings.Count(text, "matcher") != 1 {
		t.Errorf("got %s", text)
	}
}

// onStop returns settings with one group of hooks that run commands.
func onStop(commands ...string) string {
	var handlers []string
	for _, command := range commands {
		quoted, _ := json.Marshal(command)
		handlers = append(handlers, `{"command":`+string(quoted)+`} `)
	}
	return `{"hooks":{"Stop":[{"hooks":[` + strings.TrimSpace(strings.Join(handlers, ",")) + `]}]}}`
}

func TestOnlyBatonsOwnHooksAreRemoved(t *testing.T) {
	others := []string{"other hook codex", "log.sh && baton hook codex", "echo baton hook codex", "baton hook codex | tee log", "/baton/tool hook codex"}
	ours := []string{"baton hook codex", `"C:/My Tools/baton.exe" hook codex`, `'/o'\''s/bt' hook codex --home '/h h' 2>/dev/null || true`}
	if got := newSettings(t, t.TempDir(), onStop(slices.Concat(ours[:1], others, ours[1:])...)).disconnect(); got != onStop(others...) {
		t.Errorf("got %s", got)
	}
}

func TestOlderHooksAreUpdatedWhereTheyStandAndLeftOnce(t *testing.T) {
	s := newSettings(t, t.TempDir(), onStop("/old/baton hook codex", "mine", "/older/baton hook codex"))
	if _, problems := s.Inspect(baton); len(problems) != 1 {
		t.Errorf("before: %v", problems)
	}
	text := s.connect(baton)
	found, problems := s.Inspect(baton)
	if len(problems) > 0 || len(found.Handlers) != 5 || found.Handlers[2].Group != 0 || found.Document.Get("hooks.Stop.0.hooks.1.command").Str != "mine" {
		t.Errorf("%v in %s", problems, text)
	}
}

func TestWhatTheUserAddedSinceOutlastsDisconnecting(t *testing.T) {
	s := newSettings(t, t.TempDir(), `{"hooks":{}}`)
	edited := strings.Replace(s.connect(baton), `"Stop":[`, `"Stop":[/* mine */{"hooks":[]},`, 1)
	s.apply([]agent.Edit{{After: []byte(edited)}}, nil)
	if got, want := s.disconnect(), `{"hooks":{"Stop":[/* mine */{"hooks":[]}]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABrokenFileGetsNoEditAndItsLineIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":            "line 3",
		"[]":                                "line 1: the settings are not a JSON object",
		"{\n\"hooks\": null}":               `line 2: "hooks" is not an object`,
		"{\"hooks\": {\n\n\"Stop\": {}}}":   `line 3: "hooks.Stop" is not a list`,
		"{\"hooks\": {},\n\"hooks\": {}\n}": `line 2: "hooks" is given twice`,
		"\xff\xfe{\x00}\x00":                "UTF-16",
	} {
		s := newSettings(t, t.TempDir(), text)
		if edits, err := s.Connect(baton); len(edits) > 0 || err == nil || !strings.Contains(err.Error(), s.Path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %d edits and %v, want %q", text, len(edits), err, want)
		}
	}
}
