//go:build unix

package rig

import (
	"path/filepath"

	"github.com/tidwall/gjson"
)

const geminiModel = "gemini-2.5-pro"

// Gemini is Gemini CLI. Each turn is a run of its own.
type Gemini struct{ w *World }

// Gemini sets up Gemini CLI in the World.
func (w *World) Gemini() Gemini {
	w.t.Helper()
	w.LinkScript("gemini", Installed(w.t, "gemini", "node_modules/.bin/gemini"))
	w.Setenv("GOOGLE_GEMINI_BASE_URL", w.model.url)
	w.Setenv("GEMINI_API_KEY", "dummy")
	w.Setenv("GEMINI_MODEL", geminiModel)
	w.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
	w.Setenv("GEMINI_CLI_NO_RELAUNCH", "true")
	w.WriteFile(filepath.Join(w.Home, ".gemini", "settings.json"), `{
  // Gemini CLI allows comments.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
`)
	return Gemini{w}
}

// Run is as in [Client].
func (c Gemini) Run(prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.run(steps, "--prompt", prompt)
}

// Resume is as in [Client].
func (c Gemini) Resume(sessionID, prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.run(steps, "--resume", sessionID, "--prompt", prompt)
}

func (c Gemini) run(steps []Step, args ...string) Turn {
	c.w.t.Helper()
	return c.w.play(steps, func() Turn {
		result := gjson.Parse(c.w.Run("gemini", append(args, "--approval-mode", "yolo", "--output-format", "json")...))
		return Turn{SessionID: result.Get("session_id").Str, Reply: result.Get("response").Str}
	})
}
