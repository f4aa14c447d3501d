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

// record is what init has done.
type record struct {
	// Binary is the path that the hooks name.
	Binary string `json:"binary"`
	// Connected says since when each agent has had hooks.
	Connected map[string]time.Time `json:"connected"`
	// Created lists the settings files that did not exist before.
	Created []string `json:"created"`
}

func readRecord(home config.Home) record {
	var r record
	if data, err := os.ReadFile(home.Installed()); err == nil {
		_ = json.Unmarshal(data, &r) // all of it is found out anew by the next init
	}
	if r.Connected == nil {
		r.Connected = map[string]time.Time{}
	}
	return r
}

// ConnectedAt returns since when an agent has had hooks, or the zero time.
func ConnectedAt(home config.Home, agentName string) time.Time {
	return readRecord(home).Connected[agentName]
}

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
	plan := Plan{env: env}
	for _, host := range all.Hosts() {
		edits, err := host.Disconnect(env)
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
	r.Binary = p.Binary.Path
	for _, name := range p.Agents {
		if r.Connected[name].IsZero() {
			r.Connected[name] = now
		}
	}
	for _, edit := range p.Edits {
		if edit.Before == nil && !slices.Contains(r.Created, edit.Path) {
			r.Created = append(r.Created, edit.Path)
		}
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = safefile.WriteDurably(p.env.Home.Installed(), data, safefile.FileMode)
	}
	for _, edit := range p.Edits {
		if err == nil {
			err = apply(edit, false)
		}
	}
	return err
}

func (p Plan) remove(r record) error {
	for _, edit := range p.Edits {
		if err := apply(edit, slices.Contains(r.Created, edit.Path)); err != nil {
			return err
		}
	}
	if len(p.Failures) > 0 {
		return nil // some hooks may remain, and the record is needed to take them out
	}
	_ = os.RemoveAll(p.env.Home.Bin()) // Windows cannot delete a running program
	return errors.Join(removeIfPresent(p.env.Home.Installed()), removeIfPresent(p.env.Home.Only()))
}

// apply makes one edit. A file that is ours and is left empty is removed.
func apply(edit agent.Edit, ours bool) error {
	current, err := os.ReadFile(edit.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(current, edit.Before) {
		return fmt.Errorf("%s changed while you were reading the edit; run the command again", edit.Path)
	}
	if ours && string(bytes.TrimSpace(edit.After)) == "{}" {
		return os.Remove(edit.Path)
	}
	return safefile.WriteDurably(edit.Path, edit.After, safefile.FileMode)
}

// Purge deletes all that baton has stored, and its folders if that leaves them empty.
func Purge(env config.Env) error {
	for _, path := range append(env.Home.Contents(), env.SettingsFile) {
		if err := os.RemoveAll(path); err != nil && path != env.Home.Bin() {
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
