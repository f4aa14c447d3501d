// Package all lists the agents that baton knows.
package all

import (
	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/claudecode"
	"github.com/baton/baton/internal/agent/codex"
	"github.com/baton/baton/internal/agent/copilot"
	"github.com/baton/baton/internal/agent/cursor"
	"github.com/baton/baton/internal/agent/gemini"
	"github.com/baton/baton/internal/agent/generic"
	"github.com/baton/baton/internal/agent/hermes"
	"github.com/baton/baton/internal/agent/openclaw"
	"github.com/baton/baton/internal/agent/opencode"
	"github.com/baton/baton/internal/agent/pi"
)

// Hosts returns the agents that run on this machine.
func Hosts() []agent.Host {
	return []agent.Host{
		claudecode.Agent{},
		codex.Agent{},
		gemini.Agent{},
		copilot.Agent{},
		cursor.Agent{},
		opencode.Agent{},
		pi.Agent{},
		openclaw.Agent{},
		hermes.Agent{},
	}
}

// Readers returns every format, in the order in which a file is tried.
func Readers() []agent.Reader {
	var readers []agent.Reader
	for _, host := range Hosts() {
		readers = append(readers, host)
	}
	return append(readers, generic.Reader{})
}

// Host returns the agent of that name.
func Host(name string) (agent.Host, bool) {
	for _, host := range Hosts() {
		if host.Name() == name {
			return host, true
		}
	}
	return nil, false
}
