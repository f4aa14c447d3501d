package openclaw

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Workspaces implements [agent.Warden].
func (Agent) Workspaces(env config.Env) []string {
	if !safefile.Exists(folder(env)) {
		return nil
	}
	s, _ := readSettings(settingsFile(env)) // Live reports a broken file
	all := []string{s.workspace(env, s.defaultAgent())}
	for _, home := range stores(env) {
		if workspace := s.workspace(env, home.agentID()); home.isUsed() && !slices.Contains(all, workspace) {
			all = append(all, workspace)
		}
	}
	return all
}

// Seat implements [agent.Warden].
func (Agent) Seat(env config.Env, conversation string) agent.Seat {
	s, _ := readSettings(settingsFile(env)) // Live reports a broken file
	r := parseKey(conversation)
	return agent.Seat{Workspace: s.workspace(env, filepath.Base(r.agentID)), With: r.audience()}
}

// agents returns the settings of each agent that has its own, by id. Versions differ in whether they are a list.
func (s settings) agents() (ids []string, own map[string]gjson.Result) {
	own = map[string]gjson.Result{}
	for _, list := range []string{"agents.list", "agents.entries"} {
		s.Get(list).ForEach(func(key, value gjson.Result) bool {
			id := strings.ToLower(cmp.Or(value.Get("id").Str, key.Str))
			ids, own[id] = append(ids, id), value
			return true
		})
	}
	return ids, own
}

func (s settings) defaultAgent() string {
	ids, own := s.agents()
	if i := slices.IndexFunc(ids, func(id string) bool { return own[id].Get("default").Bool() }); i >= 0 {
		return ids[i]
	}
	return cmp.Or(append(ids, "main")...)
}

func (s settings) workspace(env config.Env, agentID string) string {
	_, own := s.agents()
	fallback := filepath.Join(folder(env), "workspace-"+agentID)
	if agentID == s.defaultAgent() {
		fallback = cmp.Or(s.Get("agents.defaults.workspace").Str, filepath.Join(folder(env), "workspace"))
	}
	path := env.Expand(cmp.Or(own[agentID].Get("workspace").Str, fallback))
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder(env), path)
	}
	return path
}

// MemoryFiles implements [agent.Keeper]. The workspace's other memory files may be about contacts, and are not loaded unasked.
func (Agent) MemoryFiles(env config.Env, root string) []agent.MemoryFile {
	if root != "" {
		return nil
	}
	s, _ := readSettings(settingsFile(env)) // doctor reports a broken file
	workspace := s.workspace(env, s.defaultAgent())
	return []agent.MemoryFile{{Path: filepath.Join(workspace, "MEMORY.md")}}
}
