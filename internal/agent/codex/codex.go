// Package codex connects baton to Codex.
package codex

import (
	"context"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/config"
)

const name = "codex"

var endings = []string{".jsonl", ".jsonl.zst"}

// Agent is Codex.
type Agent struct{ hooks.Dialect }

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) {
	return jsonl.Probe(path, func(record gjson.Result) bool {
		switch record.Get("type").Str {
		case "session_meta", "response_item", "event_msg":
			return record.Get("payload").IsObject()
		case "message":
			return record.Get("content.0.type").Str == "input_text"
		}
		return isBareHeader(record) && record.Get("instructions").Exists()
	})
}

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	return jsonl.Read(ctx, path, cursor, newParser(path), emit)
}

// Present implements [agent.Finder].
func (Agent) Present(env config.Env) bool { return agent.Installed(folder(env), "codex") }

// Transcripts implements [agent.Finder].
func (Agent) Transcripts(env config.Env) []string {
	return append(
		agent.FilesUnder(filepath.Join(folder(env), "sessions"), endings...),
		agent.FilesUnder(filepath.Join(folder(env), "archived_sessions"), endings...)...)
}

// Near implements [agent.Finder]. Sessions are filed by day, whatever their folder.
func (Agent) Near(env config.Env, _ string, now time.Time) []string {
	var paths []string
	for _, day := range []time.Time{now.AddDate(0, 0, -1), now} {
		paths = append(paths, agent.FilesIn(filepath.Join(folder(env), "sessions", day.Format("2006/01/02")), endings...)...)
	}
	return paths
}

// Subagents implements [agent.Finder]. They are filed like any session, so Near finds them.
func (Agent) Subagents(string) []string { return nil }

// Caller implements [agent.Program].
func (Agent) Caller(getenv func(string) string) agent.Caller {
	thread := getenv("CODEX_THREAD_ID")
	return agent.Caller{Shell: thread != "", Session: thread}
}

// Launch implements [agent.Program].
func (Agent) Launch(prompt string) []string { return []string{"codex", prompt} }

func folder(env config.Env) string { return env.Folder("CODEX_HOME", "~/.codex") }
