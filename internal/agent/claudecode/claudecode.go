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
	name           = "claude-code"
	ending         = ".jsonl"
	folderVariable = "CLAUDE_CONFIG_DIR"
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
	return jsonl.Skim(ctx, path, cursor, &parser{path: path}, emit)
}

// Present implements [agent.Finder].
func (Agent) Present(env config.Env) bool { return agent.Installed(folder(env), "claude") }

// Transcripts implements [agent.Finder].
func (Agent) Transcripts(env config.Env) []string {
	return agent.FilesUnder(filepath.Join(folder(env), "projects"), ending)
}

// Near implements [agent.Finder]. A session is filed under the folder it started in.
func (Agent) Near(env config.Env, dir string, _ time.Time) []string {
	return agent.FilesIn(projectFolder(env, dir), ending)
}

// Subagents implements [agent.Finder].
func (Agent) Subagents(transcript string) []string {
	paths := agent.FilesUnder(filepath.Join(strings.TrimSuffix(transcript, ending), "subagents"), ending)
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(filepath.Base(path), "agent-") })
}

// Caller implements [agent.Program].
func (Agent) Caller(getenv func(string) string) agent.Caller {
	return agent.Caller{Shell: getenv("CLAUDECODE") != "", Session: getenv("CLAUDE_CODE_SESSION_ID"), Dir: getenv("CLAUDE_PROJECT_DIR")}
}

// Launch implements [agent.Program].
func (Agent) Launch(prompt string) []string { return []string{"claude", agent.WithoutMentions(prompt)} }

func folder(env config.Env) string { return env.Folder(folderVariable, "~/.claude") }
