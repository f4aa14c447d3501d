package codex

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/agent/tomledit"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
)

type settings struct {
	Features struct {
		Hooks *bool `toml:"hooks"`
	} `toml:"features"`
	Hooks struct {
		State map[string]hookState `toml:"state"`
	} `toml:"hooks"`
}

type hookState struct {
	TrustedHash string `toml:"trusted_hash"`
	Enabled     *bool  `toml:"enabled"`
}

// checkTrust reports hooks that Codex would skip in silence. Giving the trust
// is left to the user.
func checkTrust(settingsPath, hooksPath string, handlers []hooks.Handler) []agent.Problem {
	var s settings
	data, _ := safefile.Read(settingsPath) // with no file, nothing is trusted
	if err := tomledit.Decode(data, &s); err != nil {
		return agent.Unreadable(fmt.Errorf("%s: %w", settingsPath, err))
	}
	if on := s.Features.Hooks; on != nil && !*on {
		return []agent.Problem{agent.HooksOff("hooks = false", "[features] in "+settingsPath)}
	}
	var skipped []string
	for _, h := range handlers {
		position := fmt.Sprintf(":%s:%d:%d", snakeCase(h.Event), h.Group, h.Index)
		state, ok := s.Hooks.State[hooksPath+position]
		if !ok {
			state = s.Hooks.State[project.RealPath(hooksPath)+position]
		}
		if state.TrustedHash != trustHash(h) || (state.Enabled != nil && !*state.Enabled) {
			skipped = append(skipped, h.Event)
		}
	}
	if len(skipped) == 0 {
		return nil
	}
	return []agent.Problem{{
		What: "Codex skips hooks until you trust them, and these are not trusted: " + strings.Join(skipped, ", "),
		Fix:  `start codex and choose "Trust all and continue", or type /hooks in it`,
	}}
}

// trustHash is what Codex records when the user trusts a hook: the hash of its
// definition as compact JSON with sorted keys, and with the timeout that applies.
func trustHash(h hooks.Handler) string {
	timeout := cmp.Or(h.Timeout, 600)
	if h.Event == "SessionEnd" {
		timeout = min(cmp.Or(h.Timeout, 1), 3)
	}
	matcher := ""
	if h.Matcher != nil && h.Event != "UserPromptSubmit" && h.Event != "Stop" {
		matcher = `,"matcher":` + jsonedit.Quote(*h.Matcher)
	}
	definition := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]%s}`,
		snakeCase(h.Event), jsonedit.Quote(h.Command), timeout, matcher)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(definition)))
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}
