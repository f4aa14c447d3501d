package codex

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
)

// MemoryFiles implements [agent.Keeper]. Of Codex's memories only the summary is loaded unasked.
func (Agent) MemoryFiles(env config.Env, root string) []agent.MemoryFile {
	if root != "" {
		return nil
	}
	return []agent.MemoryFile{{Path: filepath.Join(folder(env), "memories", "memory_summary.md"), Under: []string{"User preferences", "General Tips"}}}
}
