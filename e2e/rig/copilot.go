//go:build unix

package rig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Copilot is Copilot CLI. Each turn is a run of its own.
type Copilot struct{ w *World }

// Copilot sets up Copilot CLI in the World.
func (w *World) Copilot() Copilot {
	w.t.Helper()
	w.Link(Installed(w.t, "copilot", "node_modules/@github/copilot-"+platform()+"/copilot"))
	w.Setenv("COPILOT_OFFLINE", "true")
	w.Setenv("COPILOT_PROVIDER_TYPE", "anthropic")
	w.Setenv("COPILOT_PROVIDER_BASE_URL", w.model.url)
	w.Setenv("COPILOT_PROVIDER_API_KEY", "dummy")
	w.Setenv("COPILOT_MODEL", "claude-sonnet-4.5")
	w.WriteFile(filepath.Join(w.Home, ".copilot", "config.json"), fmt.Sprintf(`{"trustedFolders":[%s]}`, quote(w.Repo)))
	return Copilot{w}
}

// Run is as in [Client].
func (c Copilot) Run(prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.Resume(newUUID(), prompt, steps...)
}

// Resume is as in [Client].
func (c Copilot) Resume(sessionID, prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	steps = slices.Clone(steps)
	for i, step := range steps {
		switch step.action {
		case write:
			steps[i] = Call("create", fmt.Sprintf(`{"path":%s,"file_text":%s}`, quote(c.w.abs(step.target)), quote(step.text)))
		case mcp:
			steps[i] = Call(strings.ReplaceAll(strings.TrimPrefix(step.target, "mcp__"), "__", "-"), step.text)
		}
	}
	return c.w.play(steps, func() Turn {
		reply := c.w.Run("copilot", "--session-id", sessionID, "--prompt", prompt, "--allow-all-tools", "--silent")
		return Turn{SessionID: sessionID, Reply: strings.TrimSpace(reply)}
	})
}
