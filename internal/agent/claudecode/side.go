package claudecode

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
)

// SideFiles implements [agent.Copier]: the prompt history, long outputs, titles, memories, pastes, plans and tasks.
func (Agent) SideFiles(env config.Env) []string {
	files := []string{filepath.Join(folder(env), "history.jsonl")}
	for _, name := range []string{"projects", "paste-cache", "plans", "tasks"} {
		files = append(files, agent.FilesUnder(filepath.Join(folder(env), name), ".txt", ".json", ".md")...)
	}
	return files
}
