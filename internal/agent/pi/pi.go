// Package pi connects baton to the pi coding agent.
package pi

import (
	"cmp"
	"context"
	_ "embed" // for plugin.js
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/pilog"
	"github.com/baton/baton/internal/agent/plugin"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
)

const (
	name   = "pi"
	ending = ".jsonl"
)

//go:embed plugin.js
var source string

// Agent is pi.
type Agent struct{ plugin.Dialect }

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) { return pilog.Probe(path, pilog.Pi) }

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	return jsonl.Read(ctx, path, cursor, &parser{Session: idOf(path)}, emit)
}

// Present implements [agent.Finder]. Other programs are called pi, so one on the PATH must lead to its package.
func (Agent) Present(env config.Env) bool {
	if safefile.Exists(folder(env)) {
		return true
	}
	program, err := exec.LookPath(name)
	return err == nil && strings.Contains(project.RealPath(program), "pi-coding-agent")
}

// Transcripts implements [agent.Finder].
func (Agent) Transcripts(env config.Env) []string {
	paths := agent.FilesUnder(filepath.Join(folder(env), "sessions"), ending)
	settings, _ := jsonedit.Commented.Read(filepath.Join(folder(env), "settings.json")) // without it, pi has no other folder
	// A relative folder is inside each project, where only the plugin finds it.
	if moved := env.Expand(cmp.Or(env.Getenv("PI_CODING_AGENT_SESSION_DIR"), settings.Get("sessionDir").Str)); filepath.IsAbs(moved) {
		paths = append(paths, agent.FilesIn(moved, ending)...)
	}
	return paths
}

// Near implements [agent.Finder]. A session is filed under the folder it started in.
func (Agent) Near(env config.Env, dir string, _ time.Time) []string {
	flattened := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(dir, string(filepath.Separator)))
	return agent.FilesIn(filepath.Join(folder(env), "sessions", "--"+flattened+"--"), ending)
}

// Subagents implements [agent.Finder]. pi has none.
func (Agent) Subagents(string) []string { return nil }

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	return plugin.Plugin{Agent: name, Path: filepath.Join(folder(env), "extensions", "baton.js"), Source: source}
}

// Server implements [agent.Installer].
func (Agent) Server(env config.Env) agent.Setting {
	// By default a server's tools are reached from scripts, which would turn pi's codemode on.
	return server.File{Agent: name, Path: filepath.Join(folder(env), "mcp.json"), Format: server.JSON{Also: `{"exposure":"direct"}`}}
}

// Caller implements [agent.Program].
func (Agent) Caller(getenv func(string) string) agent.Caller {
	id := getenv("PI_SESSION_ID")
	return agent.Caller{Shell: id != "" || getenv("PI_CODING_AGENT") == "true", Session: id}
}

// Launch implements [agent.Program].
func (Agent) Launch(prompt string) []string { return []string{"pi", prompt} }

func folder(env config.Env) string { return env.Folder("PI_CODING_AGENT_DIR", "~/.pi/agent") }
