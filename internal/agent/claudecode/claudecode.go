// Package claudecode connects baton to Claude Code.
package claudecode

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/config"
)

const (
	name   = "claude-code"
	ending = ".jsonl"
)

// Agent is Claude Code.
type Agent struct{ hooks.Dialect }

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) {
	return jsonl.Probe(path, func(record gjson.Result) bool {
		kind := record.Get("type").Str
		if kind == "user" || kind == "assistant" {
			return record.Get("message.content").Exists() && (record.Get("sessionId").Exists() || record.Get("uuid").Exists())
		}
		return record.Get("leafUuid").Exists() || (isBookkeeping(kind) && record.Get("sessionId").Exists())
	})
}

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	return jsonl.Read(ctx, path, cursor, &parser{path: path}, emit)
}

// Present implements [agent.Finder].
func (Agent) Present(env config.Env) bool { return agent.Installed(folder(env), "claude") }

// Transcripts implements [agent.Finder].
func (Agent) Transcripts(env config.Env) []string {
	return agent.FilesUnder(filepath.Join(folder(env), "projects"), ending)
}

// Near implements [agent.Finder]. A session is filed under the folder it started in.
func (Agent) Near(env config.Env, dir string, _ time.Time) []string {
	flattened := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, dir)
	return agent.FilesIn(filepath.Join(folder(env), "projects", flattened), ending)
}

// Subagents implements [agent.Finder].
func (Agent) Subagents(transcript string) []string {
	paths := agent.FilesUnder(filepath.Join(strings.TrimSuffix(transcript, ending), "subagents"), ending)
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(filepath.Base(path), "agent-") })
}

// Connect implements [agent.Installer].
func (Agent) Connect(env config.Env, baton agent.Command) ([]agent.Edit, error) {
	return settings(env).Connect(baton)
}

// Disconnect implements [agent.Installer].
func (Agent) Disconnect(env config.Env, blanks map[string]agent.Blanks) ([]agent.Edit, error) {
	return settings(env).Disconnect(blanks)
}

// Diagnose implements [agent.Installer].
func (Agent) Diagnose(env config.Env, baton agent.Command) []agent.Problem {
	file := settings(env)
	found, problems := file.Inspect(baton)
	if found.Document.Get("disableAllHooks").Bool() {
		problems = append(problems, agent.Problem{
			What: "all hooks are turned off",
			Fix:  "remove disableAllHooks from " + file.Path,
		})
	}
	return problems
}

func folder(env config.Env) string { return env.Folder("CLAUDE_CONFIG_DIR", "~/.claude") }

func settings(env config.Env) hooks.File {
	return hooks.File{Agent: name, Path: filepath.Join(folder(env), "settings.json")}
}
