package server_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
)

func TestAVariableIsPassedBesideTheUsersOwnInAnySpelling(t *testing.T) {
	spell := strings.NewReplacer("COMMAND", `command = "/opt/baton"`, "ARGS", `args = ["mcp", "--agent", "codex"]`).Replace
	// What is to be added is between < and >.
	for _, file := range []string{
		"[mcp_servers.baton]\r\nCOMMAND\r\nARGS # mine<\r\nenv_vars = [\"URL\"]>\r\n[mcp_servers.baton.env]\r\nA = '1'\r\n",
		"[mcp_servers]\nbaton.COMMAND\n'baton'.ARGS<\n'baton'.env_vars = [\"URL\"]>",
		`mcp_servers = { baton = { COMMAND, ARGS<, env_vars = ["URL"]> } }`,
		"[mcp_servers.baton]\nenv_vars = [<\"URL\", >'A', { name = 'B' }]\nCOMMAND\nARGS\n",
		"[mcp_servers.baton]\nenv_vars = [<\"URL\"> # none\n]\nCOMMAND\nARGS\n",
	} {
		head, rest, _ := strings.Cut(spell(file), "<")
		added, tail, _ := strings.Cut(rest, ">")
		s := newSettings(t, t.TempDir(), inTOML, head+tail)
		s.Passed = []string{"URL"}
		s.expectProblem(baton, "is not passed URL")
		if got := s.connect(baton); got != head+added+tail {
			t.Errorf("got %q, want %q", got, head+added+tail)
		}
	}
}

func TestDisconnectingTakesThePassedVariablesOutToo(t *testing.T) {
	dir := t.TempDir()
	property.Check(t, func(t *rapid.T) {
		before := anyTOML(t)
		s := newSettings(t, dir, inTOML, before)
		s.Passed = []string{"URL"}
		s.connect(baton)
		s.Passed = []string{"URL", "PASSWORD"}
		if after := s.connect(baton); strings.Count(after, "URL") != 1 || s.disconnect() != before {
			t.Fatalf("%q became %q, and then %q", before, after, s.text)
		}
	})
}
