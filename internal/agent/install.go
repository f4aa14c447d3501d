package agent

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Installer knows the settings that connect an agent to baton.
type Installer interface {
	// Hooks make the agent call baton as it works.
	Hooks(env config.Env) Setting
	// Server gives the agent's model baton's MCP tools. It is nil for an agent with no MCP.
	Server(env config.Env) Setting
}

// Setting is baton's part of a settings file. It returns edits and writes nothing.
type Setting interface {
	// Connect returns the edits that put it in.
	Connect(baton Command) ([]Edit, error)
	// Disconnect returns the edits that take it out again.
	// blanks holds those of the edits that connected it, by path.
	Disconnect(baton Command, blanks map[string]Blanks) ([]Edit, error)
	// Diagnose returns what keeps it from working.
	Diagnose(baton Command) []Problem
}

// ErrNotOurs says that an entry of the user's own stands where baton's would go.
var ErrNotOurs = errors.New("baton did not put it there")

// Command is how an agent starts baton.
type Command struct {
	Binary string
	// Home is empty when baton is to use the platform's usual folders.
	Home string
}

// NamesBaton reports whether a program's file name is that of some build of baton.
func NamesBaton(program string) bool {
	return strings.Contains(strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:]), "baton")
}

// Edit is a change to one settings file.
type Edit struct {
	Path string
	// Before is nil if the file does not exist.
	Before, After []byte
	Blanks        Blanks
	// Lock is the folder that the agent makes while it writes the file, if it makes one.
	Lock string
	// Whole is set if all of the file is baton's, so that it goes when it is left empty.
	Whole bool

	change Change
}

// Change turns a file's content into what it should be. It leaves before as it is.
type Change func(before []byte) (after []byte, blanks Blanks, err error)

// PlanEdit returns the edit that change makes of a file, or none if it changes nothing.
func PlanEdit(path string, change Change) ([]Edit, error) {
	before, err := safefile.Read(path)
	if err != nil {
		return nil, err
	}
	after, blanks, err := change(before)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if bytes.Equal(after, before) {
		return nil, nil
	}
	return []Edit{{Path: path, Before: before, After: after, Blanks: blanks, change: change}}, nil
}

// Again plans the same change of the file as it is now.
func (e Edit) Again() ([]Edit, error) {
	edits, err := PlanEdit(e.Path, e.change)
	for i := range edits {
		edits[i].Whole = e.Whole
	}
	return edits, err
}

// Blanks names the parts of a settings file that were there but empty when baton
// filled them, with the white space that each held. It is what an uninstall needs
// to give back the same bytes, and has none of the settings, which may hold keys.
type Blanks map[string]string

// Problem is something wrong, with what to do about it.
type Problem struct {
	What string `json:"what"`
	Fix  string `json:"fix"`
}

// Unreadable is the problem of a settings file that cannot be read or parsed.
func Unreadable(err error) []Problem {
	return []Problem{{What: err.Error(), Fix: "mend that file, then run: baton init"}}
}

// HooksOff is the problem of a setting that turns all of an agent's hooks off.
func HooksOff(setting, where string) Problem {
	return Problem{What: "all hooks are turned off", Fix: "remove " + setting + " from " + where}
}
