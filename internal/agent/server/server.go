// Package server registers baton's MCP server in an agent's settings.
package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/safefile"
)

// name is the server's, and so a part of each tool's name.
const name = "baton"

// File is a settings file that lists MCP servers. It implements [agent.Setting].
type File struct {
	Agent, Path string
	Format      Format
	// Lock is as in [agent.Edit].
	Lock string
	// Passed names variables that the agent is to pass on to the server. Only [TOML] can list them.
	Passed []string
}

// Format is how a file lists its servers. Each method is about the one called baton.
type Format interface {
	// find returns nil if there is none.
	find(data []byte) (*entry, error)
	add(data []byte, e entry) ([]byte, agent.Blanks, error)
	// update keeps what the user has added, such as variables and approvals, and so adds to those that are passed.
	update(data []byte, e entry) ([]byte, agent.Blanks, error)
	remove(data []byte, blanks agent.Blanks) ([]byte, agent.Blanks, error)
}

type entry struct {
	command string
	args    []string
	passed  []string
	off     bool
}

// unpassed returns those of some variables that the server does not get.
func (e entry) unpassed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(e.passed, name) })
}

func (e entry) runsAs(other entry) bool {
	return e.command == other.command && slices.Equal(e.args, other.args)
}

// entryFor names the home in an argument, since Codex strips a server's environment.
func (f File) entryFor(baton agent.Command) entry {
	e := entry{command: baton.Binary, args: []string{"mcp", "--agent", f.Agent}, passed: f.Passed}
	if baton.Home != "" {
		e.args = append(e.args, "--home", baton.Home)
	}
	return e
}

// isOurs recognises what any installation of baton has written, wherever its binary and home were.
func (f File) isOurs(e entry, baton agent.Command) bool {
	if agent.NamesBaton(e.command) {
		baton.Binary = e.command
	}
	if baton.Home = ""; len(e.args) > 1 && e.args[len(e.args)-2] == "--home" {
		baton.Home = e.args[len(e.args)-1]
	}
	return e.runsAs(f.entryFor(baton))
}

var errTaken = fmt.Errorf("it has a server called %s, and %w", name, agent.ErrNotOurs)

// Connect implements [agent.Setting].
func (f File) Connect(baton agent.Command) ([]agent.Edit, error) {
	want := f.entryFor(baton)
	return f.edit(func(data []byte, found *entry) ([]byte, agent.Blanks, error) {
		switch {
		case found == nil:
			return f.Format.add(data, want)
		case found.runsAs(want) && len(found.unpassed(want.passed)) == 0:
			return data, nil, nil
		case f.isOurs(*found, baton):
			return f.Format.update(data, entry{command: want.command, args: want.args, passed: found.unpassed(want.passed)})
		}
		return nil, nil, errTaken
	})
}

// Disconnect implements [agent.Setting].
func (f File) Disconnect(baton agent.Command, blanks map[string]agent.Blanks) ([]agent.Edit, error) {
	return f.edit(func(data []byte, found *entry) ([]byte, agent.Blanks, error) {
		if found == nil || !f.isOurs(*found, baton) {
			return data, nil, nil
		}
		return f.Format.remove(data, blanks[f.Path])
	})
}

// Diagnose implements [agent.Setting].
func (f File) Diagnose(baton agent.Command) []agent.Problem {
	data, err := safefile.Read(f.Path)
	if err != nil {
		return agent.Unreadable(err)
	}
	found, err := f.Format.find(data)
	problem := agent.Problem{Fix: "run: baton init"}
	switch {
	case err != nil:
		return agent.Unreadable(fmt.Errorf("%s: %w", f.Path, err))
	case found == nil:
		problem.What = f.Path + " has no MCP server called " + name
	case !f.isOurs(*found, baton):
		problem = agent.Problem{What: fmt.Sprintf("%s: %v", f.Path, errTaken), Fix: "rename or remove that server, then run: baton init"}
	case !found.runsAs(f.entryFor(baton)):
		problem.What = "the MCP server in " + f.Path + " names another binary or another BATON_HOME"
	case len(found.unpassed(f.Passed)) > 0:
		problem.What = "the MCP server in " + f.Path + " is not passed " + strings.Join(found.unpassed(f.Passed), " or ")
	case found.off:
		problem = agent.Problem{What: "the MCP server is turned off", Fix: `remove "enabled" from the server ` + name + " in " + f.Path}
	default:
		return nil
	}
	return []agent.Problem{problem}
}

func (f File) edit(change func(data []byte, found *entry) ([]byte, agent.Blanks, error)) ([]agent.Edit, error) {
	edits, err := agent.PlanEdit(f.Path, func(data []byte) ([]byte, agent.Blanks, error) {
		found, err := f.Format.find(data)
		if err != nil {
			return nil, nil, err
		}
		return change(data, found)
	})
	for i := range edits {
		edits[i].Lock = f.Lock
	}
	return edits, err
}
