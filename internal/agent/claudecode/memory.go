package claudecode

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
)

// MemoryFiles implements [agent.Keeper]. A project has a MEMORY.md, and beside it a file for each memory that this lists.
func (Agent) MemoryFiles(env config.Env, root string) (files []agent.MemoryFile) {
	if root == "" {
		return nil
	}
	for _, path := range agent.FilesIn(filepath.Join(projectFolder(env, root), "memory"), ".md") {
		files = append(files, agent.MemoryFile{Path: path, Single: filepath.Base(path) != "MEMORY.md"})
	}
	return files
}
