//go:build unix

package rig

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Hermes is Hermes Agent, in a terminal.
type Hermes struct {
	w     *World
	flags []string
}

// Hermes sets up Hermes Agent in the World.
func (w *World) Hermes() Hermes {
	w.t.Helper()
	w.Link(Installed(w.t, "hermes", "bin/hermes"))
	w.Setenv("ANTHROPIC_API_KEY", "dummy")
	c := Hermes{w: w}
	w.WriteFile(c.SettingsFile(), fmt.Sprintf(`# The mock model.
model:
  provider: custom
  default: mock
  base_url: %s
  api_mode: anthropic_messages
  api_key: dummy
  context_length: 200000
hooks: {}
security:
  tirith_enabled: false # it would be downloaded
  allow_lazy_installs: false
`, w.model.url))
	return c
}

// SettingsFile is the path of config.yaml.
func (c Hermes) SettingsFile() string { return filepath.Join(c.w.Home, ".hermes", "config.yaml") }

// Consenting returns a Hermes that approves any hooks, as its user would.
func (c Hermes) Consenting() Hermes { return Hermes{c.w, []string{"--accept-hooks"}} }

// Run is as in [Client].
func (c Hermes) Run(prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.w.play(steps, func() Turn {
		out := c.w.Try("hermes", append([]string{"chat", "--quiet", "--yolo", "--query", prompt}, c.flags...)...)
		_, id, found := strings.Cut(out.Stderr+out.Stdout, "session_id: ")
		if !found || out.ExitCode != 0 {
			return Turn{Failure: out.Stdout + out.Stderr}
		}
		return Turn{SessionID: strings.Fields(id)[0], Reply: strings.TrimSpace(out.Stdout)}
	})
}

// Resume is as in [Client].
func (c Hermes) Resume(sessionID, prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return Hermes{c.w, append([]string{"--resume", sessionID}, c.flags...)}.Run(prompt, steps...)
}
