package hermes

import (
	"cmp"
	"path/filepath"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

const usualMemoryLimit = 2200

// Schooling implements [agent.Learner], for the profile in use.
func (Agent) Schooling(env config.Env, _ string) agent.Schooling {
	homes := homesOf(env)
	if len(homes) == 0 {
		return agent.Schooling{Bank: name}
	}
	home := homes[0]
	var settings struct {
		Memory struct {
			Limit int `yaml:"memory_char_limit"`
		}
	}
	// Hermes too falls back on its defaults where these files are missing or broken.
	data, _ := safefile.Read(filepath.Join(home, "config.yaml"))
	_ = yaml.Unmarshal(data, &settings)
	hindsight, _ := safefile.Read(filepath.Join(home, "hindsight", "config.json"))
	memory := filepath.Join(home, "memories", "MEMORY.md")
	return agent.Schooling{
		Notes: memory, Separator: "\n§\n", Limit: cmp.Or(max(0, settings.Memory.Limit), usualMemoryLimit), Lock: memory + ".lock",
		Skills: []string{filepath.Join(home, "skills")}, Bank: cmp.Or(gjson.GetBytes(hindsight, "bank_id").Str, name),
	}
}
