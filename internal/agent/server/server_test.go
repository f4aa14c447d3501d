package server_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/property"
)

var (
	baton = agent.Command{Binary: "/opt/baton"}
	moved = agent.Command{Binary: `C:\My "Tools"\baton.exe`, Home: "/h\t#é, }"}

	inJSON, inTOML server.Format = server.JSON{}, server.TOML{}
)

// settings is a file that edits are applied to.
type settings struct {
	server.File
	t      rapid.TB
	text   string
	blanks agent.Blanks
}

func newSettings(t rapid.TB, dir string, format server.Format, text string) *settings {
	s := &settings{File: server.File{Agent: "codex", Path: filepath.Join(dir, "settings"), Format: format}, t: t}
	s.apply([]agent.Edit{{After: []byte(text)}}, nil)
	return s
}

func (s *settings) apply(edits []agent.Edit, err error) string {
	s.t.Helper()
	for _, edit := range edits {
		if s.blanks == nil {
			s.blanks = edit.Blanks
		}
		s.text, err = string(edit.After), os.WriteFile(s.Path, edit.After, 0o600)
	}
	if err != nil {
		s.t.Fatalf("%v in:\n%s", err, s.text)
	}
	return s.text
}

func (s *settings) connect(command agent.Command) string {
	s.t.Helper()
	s.expectProblem(command, s.Path)
	text := s.apply(s.Connect(command))
	if edits, err := s.Connect(command); len(edits) > 0 || err != nil || len(s.Diagnose(command)) > 0 {
		s.t.Fatalf("%d more edits, %v and %v in:\n%s", len(edits), err, s.Diagnose(command), text)
	}
	return text
}

func (s *settings) disconnect() string {
	return s.apply(s.Disconnect(baton, map[string]agent.Blanks{s.Path: s.blanks}))
}

func (s *settings) expectProblem(command agent.Command, want string) {
	s.t.Helper()
	if problems := s.Diagnose(command); len(problems) != 1 || !strings.Contains(problems[0].What, want) {
		s.t.Errorf("got %v, want %q, in:\n%s", problems, want, s.text)
	}
}

func anyJSON(t *rapid.T) string {
	j := agenttest.DrawJSON(t)
	return j.File(`"mcpServers":` + j.Gap() + j.Some("{}", `"docs": {"command": "docs"}`, `"web":{"url":"/"}`))
}

func anyTOML(t *rapid.T) string {
	lines := agenttest.Some(t, "", "# [mcp_servers.baton]", "model = 'm' # mine", "note = '''\n[mcp_servers.baton]\n'''", "n = [\n  1, # one\n]")
	tables := []string{"[features]\n  hooks = true", "[[lists]]\nx = [{ y = 1 }]", "[other.mcp_servers.baton]", "", "# the end"}
	switch rapid.IntRange(0, 2).Draw(t, "spelling") {
	case 0:
		tables = append(tables, "[mcp_servers]", "[ 'mcp_servers' . docs ] # mine\ncommand = 'docs'")
	case 1:
		lines = append(lines, `mcp_servers.docs.command = "docs"`)
	default:
		gap := rapid.SampledFrom([]string{"", " ", "\n", " # }, \n"}).Draw(t, "gap")
		members := agenttest.Some(t, gap+"docs = { command = 'docs' }", gap+"web.url = '/'")
		lines = append(lines, `"mcp_servers" = {`+strings.Join(members, ",")+gap+"} # mine")
	}
	text := strings.Join(append(lines, agenttest.Some(t, tables...)...), "\n")
	return agenttest.Saved(t, text+rapid.SampledFrom([]string{"", "\n", "\n\n", "\n  "}).Draw(t, "ending"))
}

func TestDisconnectingGivesBackTheSameBytes(t *testing.T) {
	dir := t.TempDir()
	for format, anyFile := range map[server.Format]func(*rapid.T) string{
		inJSON: anyJSON, inTOML: anyTOML,
		server.JSON{Type: "local", Joined: true}:                       anyJSON,
		server.JSON{Servers: "mcpServers.mine", Also: `{"all":["*"]}`}: anyJSON,
	} {
		property.Check(t, func(t *rapid.T) {
			before := rapid.OneOf(rapid.Custom(anyFile), rapid.Custom(anyFile), rapid.SampledFrom([]string{"", "\n", "\ufeff"})).Draw(t, "file")
			s := newSettings(t, dir, format, before)
			s.connect(baton)
			after := s.connect(moved)
			if strings.Contains(before, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
				t.Fatalf("mixed line endings: %q", after)
			}
			if got := s.disconnect(); got != before {
				t.Fatalf("got\n%q\nwant\n%q", got, before)
			}
		})
	}
}

func TestAnOlderEntryIsUpdatedAndRemovedInAnySpelling(t *testing.T) {
	const command, args = `command = "/old/baton"`, `args = ["mcp", "--agent", "codex"]`
	for before, left := range map[string]string{
		"a = 1\n\n[mcp_servers.'baton']\n" + args + "\n" + command + "\n\n# mine\n[b]\n\n[mcp_servers.baton.env]\nA = '1'\n": "a = 1\n\n# mine\n[b]\n",
		"mcp_servers.baton." + command + "\na = 1\nmcp_servers.baton." + args + "\n":                                         "a = 1\n",
		"[mcp_servers]\nbaton = { " + command + ", " + args + ", env = { A = '1' } }\ndocs.url = '/'\n":                      "[mcp_servers]\ndocs.url = '/'\n",
		"mcp_servers = { baton." + command + ", docs.url = '/', baton." + args + " }":                                        "mcp_servers = {  docs.url = '/' }",
	} {
		s := newSettings(t, t.TempDir(), inTOML, before)
		if got := s.connect(baton); got != strings.Replace(before, "/old/", "/opt/", 1) {
			t.Errorf("updated to %q", got)
		}
		if got := s.disconnect(); got != left {
			t.Errorf("got %q, want %q", got, left)
		}
	}
}

func TestAServerOfTheUsersOwnIsLeftAlone(t *testing.T) {
	for before, format := range map[string]server.Format{
		`{"mcpServers":{"baton":{"command":"baton","args":["mcp","--role","r"]}}}`:      inJSON,
		`{"mcpServers":{"baton":{"command":"/wrap","args":["mcp","--agent","codex"]}}}`: inJSON,
		`{"mcpServers":{"baton":null}}`:                                                 inJSON,
		"[mcp_servers.baton]\nurl = '/'\n":                                              inTOML,
		"[mcp_servers.baton]\n":                                                         inTOML,
		"mcp_servers.baton = 1\n":                                                       inTOML,
	} {
		s := newSettings(t, t.TempDir(), format, before)
		s.expectProblem(baton, "did not put it there")
		if edits, err := s.Connect(baton); len(edits) > 0 || !errors.Is(err, agent.ErrNotOurs) || s.disconnect() != before {
			t.Errorf("%q: got %d edits, %v and %q", before, len(edits), err, s.text)
		}
	}
}

func TestAServerThatIsTurnedOffIsReported(t *testing.T) {
	dir := t.TempDir()
	on := newSettings(t, dir, inTOML, "").connect(baton)
	newSettings(t, dir, inTOML, on+"enabled = false\n").expectProblem(baton, "turned off")
}

func TestABrokenFileGetsNoEditAndItsLineIsNamed(t *testing.T) {
	for text, format := range map[string]server.Format{
		"{\n\"a\": }":                     inJSON,
		"{\n\"mcpServers\": []}":          inJSON,
		"a = 1\n[mcp_servers":             inTOML,
		"a = 1\na = 2":                    inTOML,
		"a = 1\nmcp_servers = 'none'":     inTOML,
		"a = 1\n[[mcp_servers]]\nb = 2\n": inTOML,
	} {
		s := newSettings(t, t.TempDir(), format, text)
		if edits, err := s.Connect(baton); len(edits) > 0 || err == nil || !strings.Contains(err.Error(), s.Path+": line 2") {
			t.Errorf("%q: got %d edits and %v", text, len(edits), err)
		}
	}
}
