package claudecode

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
)

// Schooling implements [agent.Learner].
func (Agent) Schooling(env config.Env, root string) agent.Schooling {
	return agent.Schooling{
		Notes:  filepath.Join(root, "CLAUDE.md"),
		Skills: []string{filepath.Join(folder(env), "skills"), filepath.Join(root, ".claude", "skills")},
	}
}
