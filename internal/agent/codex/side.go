package codex

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
)

// SideFiles implements [agent.Copier]: the prompt history, the memories, and the databases that list sessions by their first prompts.
func (Agent) SideFiles(env config.Env) []string {
	return append(agent.FilesIn(folder(env), ".jsonl", ".sqlite", ".sqlite-wal"), agent.FilesUnder(filepath.Join(folder(env), "memories"), ".md")...)
}
