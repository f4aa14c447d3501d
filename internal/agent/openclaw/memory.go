package openclaw

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
)

// MemoryFiles implements [agent.Keeper]. The workspace's other memory files may be about contacts, and are not loaded unasked.
func (Agent) MemoryFiles(env config.Env, root string) []agent.MemoryFile {
	if root != "" {
		return nil
	}
	s, _ := readSettings(settingsFile(env)) // doctor reports a broken file
	workspace := s.workspace(env, s.defaultAgent())
	return []agent.MemoryFile{{Path: filepath.Join(workspace, "MEMORY.md")}}
}
