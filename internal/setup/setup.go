// Package setup connects baton to the agents on this machine, takes it out
// again, and says whether the connection works. [Connect] and [Disconnect]
// return a [Plan], so that the user can see each edit before it is made.
package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Plan is a set of edits to the agents' settings.
type Plan struct {
	Agents []string
	Edits  []agent.Edit
	// Failures are the settings that could not be read. They are left untouched.
	Failures []error
	Binary   Binary

	env        config.Env
	connecting bool
}

// Connect plans to hook baton into every agent that is present.
func Connect(env config.Env) (Plan, error) {
	binary, err := lastingBinary(env.Home)
	plan := Plan{env: env, Binary: binary, connecting: true}
	for _, host := range all.Hosts() {
		if host.Present(env) {
			edits, err := host.Connect(env, command(env, binary.Path))
			plan.add(host, edits, err)
		}
	}
	return plan, err
}

// Disconnect plans to take baton's hooks out of every agent.
func Disconnect(env config.Env) Plan {
	plan, blanks := Plan{env: env}, readRecord(env.Home).Blanks
	for _, host := range all.Hosts() {
		edits, err := host.Disconnect(env, blanks)
		plan.add(host, edits, err)
	}
	return plan
}

func command(env config.Env, binary string) agent.Command {
	if env.CustomHome {
		return agent.Command{Binary: binary, Home: string(env.Home)}
	}
	return agent.Command{Binary: binary}
}

func (p *Plan) add(host agent.Host, edits []agent.Edit, err error) {
	if slices.ContainsFunc(edits, func(edit agent.Edit) bool { return !filepath.IsAbs(edit.Path) }) {
		err = errors.New("HOME is not set, so its settings cannot be found")
	}
	if err != nil {
		p.Failures = append(p.Failures, fmt.Errorf("%s is left as it is: %w", host.Name(), err))
		return
	}
	p.Agents, p.Edits = append(p.Agents, host.Name()), append(p.Edits, edits...)
}

// Apply makes the edits.
func (p Plan) Apply(now time.Time) error {
	r := readRecord(p.env.Home)
	if !p.connecting {
		return p.remove(r)
	}
	if err := p.Binary.install(); err != nil {
		return err
	}
	if r.Binary = p.Binary.Path; p.Binary.CopyOf != "" {
		r.Copy = p.Binary.Path
	}
	for _, name := range p.Agents {
		if r.Connected[name].IsZero() {
			r.Connected[name] = now
		}
	}
	for _, edit := range p.Edits {
		r.note(edit)
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = safefile.WriteDurably(p.env.Home.Installed(), data, safefile.FileMode)
	}
	if err != nil {
		return err
	}
	return p.applyAll(nil)
}

// applyAll goes on after a failure, so that one agent's locked file does not hold up the others.
func (p Plan) applyAll(created []string) error {
	var failures []error
	for _, edit := range p.Edits {
		failures = append(failures, apply(edit, slices.Contains(created, edit.Path)))
	}
	return errors.Join(failures...)
}

func (p Plan) remove(r record) error {
	if err := p.applyAll(r.Created); err != nil || len(p.Failures) > 0 {
		return err // some hooks may remain, and the record is needed to take them out
	}
	r.removeCopy()
	return errors.Join(removeIfPresent(p.env.Home.Installed()), removeIfPresent(p.env.Home.Only()))
}

// apply makes one edit. A file that is ours and is left empty is removed, unless it is a link.
func apply(edit agent.Edit, ours bool) error {
	current, err := os.ReadFile(edit.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(current, edit.Before) {
		return fmt.Errorf("%s changed while you were reading the edit; run the command again", edit.Path)
	}
	if info, err := os.Lstat(edit.Path); ours && err == nil && info.Mode().IsRegular() && string(bytes.TrimSpace(edit.After)) == "{}" {
		return os.Remove(edit.Path)
	}
	if err := safefile.WriteDurably(edit.Path, edit.After, safefile.FileMode); err != nil {
		return fmt.Errorf("%s is left as it is: %w", edit.Path, err)
	}
	return nil
}

// Purge deletes all that baton has stored, and its folders if that leaves them empty.
func Purge(env config.Env) error {
	r := readRecord(env.Home)
	r.removeCopy()
	for _, path := range append(env.Home.Contents(), env.SettingsFile) {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	_ = os.Remove(string(env.Home))
	_ = os.Remove(filepath.Dir(env.SettingsFile))
	return nil
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
