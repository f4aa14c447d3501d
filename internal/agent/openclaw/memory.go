package openclaw

import (
	"cmp"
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
	workspace := env.Expand(cmp.Or(s.Get("agents.defaults.workspace").Str, filepath.Join(folder(env), "workspace")))
	return []agent.MemoryFile{{Path: filepath.Join(workspace, "MEMORY.md")}}
}
