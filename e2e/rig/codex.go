//go:build unix

package rig

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// The sandbox is off because it needs user namespaces, which CI often lacks.
const codexConfig = `model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
apps = false
plugins = false
daemon_auto_start = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`

// Codex returns the World's Codex.
func (w *World) Codex() Client { return codex{w} }

type codex struct{ w *World }

func (w *World) setUpCodex() {
	w.t.Helper()
	w.Setenv("MOCK_API_KEY", "dummy")
	w.WriteFile(codex{w}.configFile(), fmt.Sprintf(codexConfig, w.model.url))
}

func (codex) Name() string { return "codex" }

func (c codex) HooksFile() string { return filepath.Join(c.w.Home, ".codex", "hooks.json") }

func (c codex) configFile() string { return filepath.Join(c.w.Home, ".codex", "config.toml") }

func (c codex) TrustHooks() {
	c.w.t.Helper()
	server := c.w.startAppServer()
	defer server.close()
	listing := server.call("hooks/list", fmt.Sprintf(`{"cwds":[%s]}`, quote(c.w.Repo)))
	hooks := listing.Get("data.0.hooks").Array()
	if len(hooks) == 0 {
		c.w.t.Fatalf("Codex found no hooks to trust: %s", listing.Raw)
	}
	for _, hook := range hooks {
		server.call("config/value/write", fmt.Sprintf(
			`{"keyPath":"hooks.state","mergeStrategy":"upsert","value":{%s:{"trusted_hash":%s}}}`,
			hook.Get("key").Raw, hook.Get("currentHash").Raw))
	}
}

func (codex) AllowServer(string) {}

func (c codex) Run(prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.w.play(steps, func() Turn { return c.exec("--", prompt) })
}

func (c codex) Resume(sessionID, prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	return c.w.play(steps, func() Turn { return c.exec("resume", "--", sessionID, prompt) })
}

func (c codex) exec(args ...string) Turn {
	c.w.t.Helper()
	out := c.w.Try("codex", append([]string{"exec", "--json"}, args...)...)
	var turn Turn
	for line := range strings.Lines(out.Stdout) {
		switch event := gjson.Parse(line); {
		case event.Get("type").Str == "thread.started":
			turn.SessionID = event.Get("thread_id").Str
		case event.Get("item.type").Str == "agent_message":
			turn.Reply = event.Get("item.text").Str
		case event.Get("type").Str == "turn.failed":
			turn.Failure = event.Get("error.message").Str
		}
	}
	if out.ExitCode != 0 && turn.Failure == "" {
		c.w.t.Fatalf("codex exec: exit %d\n%s%s", out.ExitCode, out.Stdout, out.Stderr)
	}
	return turn
}

func (c codex) Open() *Session {
	c.w.t.Helper()
	server := c.w.startAppServer()
	server.thread = server.call("thread/start", fmt.Sprintf(`{"cwd":%s}`, quote(c.w.Repo))).Get("thread.id").Str
	return &Session{w: c.w, process: server.process, protocol: server}
}
