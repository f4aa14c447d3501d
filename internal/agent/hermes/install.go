package hermes

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/agent/yamledit"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	return inEachProfile(env, func(path string) agent.Setting { return hooksFile(path) })
}

// Server implements [agent.Installer].
func (Agent) Server(env config.Env) agent.Setting {
	return inEachProfile(env, func(path string) agent.Setting {
		return server.File{Agent: name, Path: path, Format: server.YAML{}}
	})
}

// Advise implements [agent.Assistant]. Hermes keeps each chat in a session of its own.
func (Agent) Advise(config.Env) []agent.Problem { return nil }

// profiles is one setting in every profile. A broken one does not hold up the others.
type profiles []agent.Setting

func inEachProfile(env config.Env, setting func(path string) agent.Setting) (all profiles) {
	for _, home := range homesOf(env) {
		all = append(all, setting(filepath.Join(home, "config.yaml")))
	}
	return all
}

func (p profiles) plan(plan func(agent.Setting) ([]agent.Edit, error)) (edits []agent.Edit, err error) {
	for _, setting := range p {
		more, failure := plan(setting)
		edits, err = append(edits, more...), errors.Join(err, failure)
	}
	return edits, err
}

func (p profiles) Connect(baton agent.Command) ([]agent.Edit, error) {
	return p.plan(func(s agent.Setting) ([]agent.Edit, error) { return s.Connect(baton) })
}

func (p profiles) Disconnect(baton agent.Command, blanks map[string]agent.Blanks) ([]agent.Edit, error) {
	return p.plan(func(s agent.Setting) ([]agent.Edit, error) { return s.Disconnect(baton, blanks) })
}

func (p profiles) Diagnose(baton agent.Command) (problems []agent.Problem) {
	for _, setting := range p {
		problems = append(problems, setting.Diagnose(baton)...)
	}
	return problems
}

// hooksFile is the path of a config.yaml.
type hooksFile string

func hookedEvents() []string { return []string{beforeTurn, afterTurn, afterSession} }

// commandsAt returns the commands that are hooked to an event.
func commandsAt(doc *yamledit.Document, event string) (commands []string) {
	for _, entry := range doc.At("hooks", event).Items() {
		commands = append(commands, entry.At("command").Text())
	}
	return commands
}

// arrange leaves want as the only hook of baton's for each event, or none if it is empty.
func (f hooksFile) arrange(baton agent.Command, want string, blanks agent.Blanks) ([]agent.Edit, error) {
	return agent.PlanEdit(string(f), func(data []byte) ([]byte, agent.Blanks, error) {
		doc, err := yamledit.Parse(data, blanks)
		if err != nil {
			return nil, nil, err
		}
		for _, event := range hookedEvents() {
			path := []string{"hooks", event}
			// The new one goes in first, so that the list is not taken away and made again.
			if want != "" && !slices.Contains(commandsAt(doc, event), want) {
				doc.Append(path, "{command: "+yamledit.String(want)+", timeout: 10}")
			}
			for i, command := range slices.Backward(commandsAt(doc, event)) {
				if command != want && (command == hooks.Call(baton, name) || hooks.IsOurs(command, name)) {
					doc.RemoveItem(path, i)
				}
			}
		}
		return doc.Result()
	})
}

func (f hooksFile) Connect(baton agent.Command) ([]agent.Edit, error) {
	return f.arrange(baton, hooks.Call(baton, name), nil)
}

func (f hooksFile) Disconnect(baton agent.Command, blanks map[string]agent.Blanks) ([]agent.Edit, error) {
	return f.arrange(baton, "", blanks[string(f)])
}

func (f hooksFile) Diagnose(baton agent.Command) []agent.Problem {
	data, err := safefile.Read(string(f))
	if err != nil {
		return agent.Unreadable(err)
	}
	doc, err := yamledit.Parse(data, nil)
	if err != nil {
		return agent.Unreadable(fmt.Errorf("%s: %w", f, err))
	}
	want, home := hooks.Call(baton, name), filepath.Dir(string(f))
	if missing := slices.DeleteFunc(hookedEvents(), func(event string) bool { return slices.Contains(commandsAt(doc, event), want) }); len(missing) > 0 {
		return []agent.Problem{{What: fmt.Sprintf("%s has no hook of this baton for %s", f, strings.Join(missing, ", ")), Fix: "run: baton init"}}
	}
	if slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(doc.At("hooks_auto_accept").Text())) {
		return nil
	}
	allowlist, _ := safefile.Read(filepath.Join(home, "shell-hooks-allowlist.json")) // Hermes too takes an unreadable one for empty
	waiting := slices.DeleteFunc(hookedEvents(), func(event string) bool {
		return slices.ContainsFunc(gjson.GetBytes(allowlist, "approvals").Array(), func(approval gjson.Result) bool {
			return approval.Get("event").Str == event && approval.Get("command").Str == want
		})
	})
	if len(waiting) == 0 {
		return nil
	}
	start := "hermes"
	if profile := profileOf(home); profile != mainProfile {
		start += " -p " + profile
	}
	return []agent.Problem{{
		What: "Hermes skips baton's hooks until you approve them: " + strings.Join(waiting, ", "),
		Fix:  "start " + start + " in a terminal and say yes to each; then restart its gateway, if it has one",
	}}
}
