// Package plugin connects the agents that load JavaScript in place of running
// hooks. A plugin imports hook from hook.js and calls it at each moment of a
// session. [Plugin] installs the two as one file, and [Dialect] answers its calls.
package plugin

import (
	"bytes"
	_ "embed" // for hook.js
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/safefile"
)

//go:embed hook.js
var hookSource string

const (
	// mark opens every plugin, and tells it from a file of the user's.
	mark = "// Written by baton init, which will overwrite any change. To remove it, run: baton uninstall\n"
	// importLine stands in a plugin's source where hook.js goes.
	importLine = `import { hook } from "../plugin/hook.js";` + "\n"
	// commandHolder stands in hook.js where the command goes.
	commandHolder = `["baton", "hook"]`
)

// Plugin is a set of files that are wholly baton's. It implements [agent.Setting].
type Plugin struct {
	Agent string
	// Path is where the script goes, and Source what it is made from.
	Path, Source string
	// Manifests are the files that go beside the script, by name.
	Manifests map[string]string
}

type file struct {
	path    string
	content []byte
}

// files lists the script last, so that it is not loaded before its manifests are there.
func (p Plugin) files(baton agent.Command) []file {
	var files []file
	for _, name := range slices.Sorted(maps.Keys(p.Manifests)) {
		files = append(files, file{filepath.Join(filepath.Dir(p.Path), name), []byte(p.Manifests[name])})
	}
	return append(files, file{p.Path, p.script(baton)})
}

func (p Plugin) script(baton agent.Command) []byte {
	command := []string{baton.Binary, "hook", p.Agent}
	if baton.Home != "" {
		command = append(command, "--home", baton.Home)
	}
	literal, _ := json.Marshal(command) // strings always encode
	// opencode would take a second export for a second plugin.
	hook := strings.NewReplacer("\nexport ", "\n", commandHolder, string(literal)).Replace(hookSource)
	return []byte(mark + strings.Replace(p.Source, importLine, hook, 1))
}

// plain undoes what an editor or git may have done to a file.
func plain(content []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// edit plans for each file to hold what change makes of it. Beside baton's script
// every file is baton's; without it, only one that is as baton would write it.
func (p Plugin) edit(baton agent.Command, change func(f file, before []byte, ours bool) ([]byte, error)) ([]agent.Edit, error) {
	script, err := safefile.Read(p.Path)
	if err != nil {
		return nil, err
	}
	marked := bytes.HasPrefix(plain(script), []byte(mark))
	var edits []agent.Edit
	for _, f := range p.files(baton) {
		planned, err := agent.PlanEdit(f.path, func(before []byte) ([]byte, agent.Blanks, error) {
			after, err := change(f, before, marked || len(before) == 0 || bytes.Equal(plain(before), f.content))
			return after, nil, err
		})
		if err != nil {
			return nil, err
		}
		for _, edit := range planned {
			edit.Whole = true
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

// Connect implements [agent.Setting].
func (p Plugin) Connect(baton agent.Command) ([]agent.Edit, error) {
	return p.edit(baton, func(f file, before []byte, ours bool) ([]byte, error) {
		switch {
		case !ours:
			return nil, fmt.Errorf("it exists, and %w", agent.ErrNotOurs)
		case bytes.Equal(plain(before), f.content):
			return before, nil
		}
		return f.content, nil
	})
}

// Disconnect implements [agent.Setting].
func (p Plugin) Disconnect(baton agent.Command, _ map[string]agent.Blanks) ([]agent.Edit, error) {
	return p.edit(baton, func(_ file, before []byte, ours bool) ([]byte, error) {
		if ours {
			return nil, nil
		}
		return before, nil
	})
}

// Diagnose implements [agent.Setting].
func (p Plugin) Diagnose(baton agent.Command) []agent.Problem {
	edits, err := p.Connect(baton)
	switch {
	case errors.Is(err, agent.ErrNotOurs):
		return []agent.Problem{{What: err.Error(), Fix: "rename or remove that file, then run: baton init"}}
	case err != nil:
		return agent.Unreadable(err)
	case len(edits) == 0:
		return nil
	}
	last := edits[len(edits)-1]
	what := last.Path + " is outdated, or names another binary or another BATON_HOME"
	if len(last.Before) == 0 {
		what = "baton's plugin lacks " + last.Path
	}
	return []agent.Problem{{What: what, Fix: "run: baton init"}}
}
