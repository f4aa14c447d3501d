//go:build unix

package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Opencode is one version of opencode. Each turn is a run of its own.
type Opencode struct {
	w       *World
	program string
	flags   []string
}

// Opencode sets up version 1 or 2 in the World. The two share their settings and their database.
func (w *World) Opencode(version int) Opencode {
	w.t.Helper()
	c := Opencode{w: w, flags: []string{"run", "--format", "json"}}
	if version == 1 {
		c.program = Installed(w.t, "opencode-1", "node_modules/opencode-"+platform()+"/bin/opencode")
	} else {
		c.program = Installed(w.t, "opencode-2", "node_modules/@opencode/cli-"+platform()+"/bin/opencode")
		c.flags = append(c.flags, "--standalone") // or it would leave a server running
	}
	for _, name := range []string{"MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
		w.Setenv("OPENCODE_DISABLE_"+name, "1")
	}
	w.Setenv("npm_config_offline", "true")
	settings := filepath.Join(w.Home, ".config", "opencode", "opencode.json")
	if _, err := os.Stat(settings); err != nil {
		w.WriteFile(settings, fmt.Sprintf(`{"model":"anthropic/claude-sonnet-4-5","provider":{"anthropic":{"options":{"baseURL":%s,"apiKey":"dummy"},`+
			`"models":{"claude-sonnet-4-5":{"limit":{"context":200000,"output":8000}}}}}}`, quote(w.model.url+"/v1")))
	}
	return c
}

// With returns the client with more flags, such as --fork.
func (c Opencode) With(flags ...string) Opencode {
	c.flags = slices.Concat(c.flags, flags)
	return c
}

// Run is as in [Client].
func (c Opencode) Run(prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.w.play(steps, func() (turn Turn) {
		for line := range strings.Lines(c.w.Run(c.program, append(slices.Clone(c.flags), prompt)...)) {
			event := gjson.Parse(line)
			if turn.SessionID = event.Get("sessionID").Str; event.Get("type").Str == "text" {
				turn.Reply = event.Get("part.text").Str
			}
		}
		return turn
	})
}

// Resume is as in [Client].
func (c Opencode) Resume(sessionID, prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.With("--session", sessionID).Run(prompt, steps...)
}
