package all

import (
	"slices"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/session"
)

// Names returns the names of the agents that run on this machine.
func Names() []string {
	var names []string
	for _, host := range Hosts() {
		names = append(names, host.Name())
	}
	return names
}

// ShellOf returns the agent whose model runs the command that has this environment, or "".
func ShellOf(getenv func(string) string) string {
	for _, host := range slices.Backward(Hosts()) {
		if host.Caller(getenv).Shell {
			return host.Name()
		}
	}
	return ""
}

// InShell reports whether there is such an agent.
func InShell(getenv func(string) string) bool { return ShellOf(getenv) != "" }

// Audience returns who a command runs for: the owner, but in the shell of an assistant that others talk to.
func Audience(getenv func(string) string) session.Audience {
	for _, host := range Hosts() {
		if caller := host.Caller(getenv); caller.Shell && caller.Audience != "" && caller.Audience != session.OwnerOnly {
			return caller.Audience
		}
	}
	return session.OwnerOnly
}

// CallingSession returns the session that the environment names, if any. Where one
// agent has started another, both show. The later in the list is taken: it is the
// more likely to have been called in, as for a review.
func CallingSession(getenv func(string) string) session.Key {
	for _, host := range slices.Backward(Hosts()) {
		if caller := host.Caller(getenv); caller.Session != "" {
			return session.Key{Agent: host.Name(), Source: caller.Source, ID: caller.Session}
		}
	}
	return session.Key{}
}

// Caller returns what the environment shows of the named agent, or with no name, of any.
func Caller(name string, getenv func(string) string) agent.Caller {
	for _, host := range Hosts() {
		if caller := host.Caller(getenv); name == host.Name() || name == "" && caller != (agent.Caller{}) {
			return caller
		}
	}
	return agent.Caller{}
}
