package openclaw

import (
	"cmp"
	_ "embed" // for plugin.js
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/agent/plugin"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

//go:embed plugin.js
var source string

const (
	pluginID       = "baton"
	packageFile    = `{"name": "baton", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}` + "\n"
	pluginManifest = `{"id": "baton", "name": "baton", "activation": {"onStartup": true}, "configSchema": {"type": "object", "additionalProperties": false}}` + "\n"

	entryPath  = "plugins.entries." + pluginID
	accessPath = entryPath + ".hooks.allowConversationAccess"
)

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	return extension{env: env, settings: settingsFile(env), Plugin: plugin.Plugin{
		Agent: name, Path: pluginFile(env), Source: source,
		Manifests: map[string]string{"package.json": packageFile, "openclaw.plugin.json": pluginManifest},
	}}
}

func pluginFile(env config.Env) string {
	return filepath.Join(folder(env), "extensions", pluginID, "index.js")
}

// Connected implements [agent.Warden].
func (Agent) Connected(env config.Env) bool { return safefile.Exists(pluginFile(env)) }

// Server implements [agent.Installer].
func (Agent) Server(env config.Env) agent.Setting {
	if isEarly(env) {
		return nil
	}
	return server.File{Agent: name, Path: settingsFile(env), Format: server.JSON{Syntax: jsonedit.JSON5, Servers: "mcp.servers"}}
}

// isEarly reports whether OpenClaw is known to be from before it had allowConversationAccess
// and MCP servers. It refuses to start on a setting that it does not know, and has no schema to probe.
func isEarly(env config.Env) bool {
	s, _ := readSettings(settingsFile(env)) // a broken file is reported when it is edited
	var year, month, day int
	n, _ := fmt.Sscanf(cmp.Or(installedVersion(env), s.Get("meta.lastTouchedVersion").Str), "%d.%d.%d", &year, &month, &day)
	return n == 3 && slices.Compare([]int{year, month, day}, []int{2026, 4, 24}) < 0
}

// installedVersion returns that of the package which npm has linked onto the PATH, or "".
func installedVersion(env config.Env) string {
	for _, dir := range filepath.SplitList(env.Getenv("PATH")) {
		if program, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil {
			manifest, _ := safefile.Read(filepath.Join(filepath.Dir(program), "package.json"))
			if gjson.GetBytes(manifest, "name").Str == name {
				return gjson.GetBytes(manifest, "version").Str
			}
			break
		}
	}
	return ""
}

// extension is the plugin, with the settings that let it load.
type extension struct {
	plugin.Plugin
	env      config.Env
	settings string
}

func (x extension) edit(change func(*jsonedit.Document, settings) error) ([]agent.Edit, error) {
	return agent.PlanEdit(x.settings, func(before []byte) ([]byte, agent.Blanks, error) {
		return jsonedit.JSON5.Edit(before, func(doc *jsonedit.Document) error { return change(doc, settings{doc.Content()}) })
	})
}

// Connect leaves alone what the user has turned off. The settings come last, as a running gateway reloads them.
func (x extension) Connect(baton agent.Command) ([]agent.Edit, error) {
	files, err := x.Plugin.Connect(baton)
	if err != nil {
		return nil, err
	}
	edits, err := x.edit(func(doc *jsonedit.Document, s settings) error {
		err := doc.Add(strings.Split(entryPath+".enabled", "."), true)
		if !isEarly(x.env) {
			err = cmp.Or(err, doc.Add(strings.Split(accessPath, "."), true))
		}
		if s.barsPlugin() {
			err = cmp.Or(err, doc.Append([]string{"plugins", "allow"}, pluginID))
		}
		return err
	})
	return append(files, edits...), err
}

// barsPlugin reports whether there is a list of the only plugins that may load, without baton's.
func (s settings) barsPlugin() bool {
	allowed := stringsIn(s.Get("plugins.allow"))
	return len(allowed) > 0 && !slices.Contains(allowed, pluginID)
}

// Disconnect takes the settings out first: OpenClaw refuses those that name a plugin which is gone.
func (x extension) Disconnect(baton agent.Command, blanks map[string]agent.Blanks) ([]agent.Edit, error) {
	if _, err := x.Plugin.Connect(baton); errors.Is(err, agent.ErrNotOurs) {
		return nil, nil // the settings are those of the user's own plugin
	}
	edits, err := x.edit(func(doc *jsonedit.Document, s settings) error {
		if i := slices.Index(stringsIn(s.Get("plugins.allow")), pluginID); i >= 0 && s.Get("plugins.allow").IsArray() {
			doc.Remove([]string{"plugins", "allow", strconv.Itoa(i)})
		}
		if s.Get(entryPath).Exists() {
			doc.Prune(strings.Split(entryPath, "."), blanks[x.settings])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	files, err := x.Plugin.Disconnect(baton, blanks)
	return append(edits, files...), err
}

func (x extension) Diagnose(baton agent.Command) []agent.Problem {
	s, err := readSettings(x.settings)
	if err != nil {
		return agent.Unreadable(err)
	}
	if problems := x.Plugin.Diagnose(baton); len(problems) > 0 {
		return problems
	}
	for _, path := range []string{"plugins.enabled", entryPath + ".enabled", accessPath, entryPath + ".hooks.allowPromptInjection"} {
		if s.Get(path).Type == gjson.False {
			return []agent.Problem{{What: "baton's plugin is held back by " + path, Fix: "set that to true in " + x.settings + ", and restart the gateway"}}
		}
	}
	switch {
	case slices.Contains(stringsIn(s.Get("plugins.deny")), pluginID):
		return []agent.Problem{{What: "baton's plugin is in plugins.deny", Fix: "take it out of that list in " + x.settings + ", and restart the gateway"}}
	case s.barsPlugin(), !s.Get(entryPath).Exists(), !isEarly(x.env) && !s.Get(accessPath).Exists():
		return []agent.Problem{{What: x.settings + " does not let baton's plugin run", Fix: "run baton init, and restart the gateway"}}
	}
	return nil
}
