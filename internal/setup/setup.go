// Package setup connects baton to the agents on this machine, takes it out
// again, and says whether the connection works. [Connect] and [Disconnect]
// return a [Plan], so that the user can see each edit before it is made.
package setup

import (
	"errors"
	"fmt"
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
	// Spared are the user's own entries that stand where baton's would go.
	Spared []error
	Binary Binary

	env        config.Env
	connecting bool
}

// Connect plans to hook baton into every agent that is present.
func Connect(env config.Env) (Plan, error) {
	binary, err := lastingBinary(env.Home)
	return connect(env, binary), err
}

func connect(env config.Env, binary Binary) Plan {
	plan := Plan{env: env, Binary: binary, connecting: true}
	for _, host := range all.Hosts() {
		if host.Present(env) {
			plan.add(host, func(s agent.Setting) ([]agent.Edit, error) { return s.Connect(command(env, binary.Path)) })
		}
	}
	return plan
}

// Disconnect plans to take baton out of every agent.
func Disconnect(env config.Env) Plan {
	plan, r := Plan{env: env}, readRecord(env.Home)
	baton := command(env, r.binary(env.Home))
	for _, host := range all.Hosts() {
		plan.add(host, func(s agent.Setting) ([]agent.Edit, error) { return s.Disconnect(baton, r.Blanks) })
	}
	return plan
}

func command(env config.Env, binary string) agent.Command {
	if env.CustomHome {
		return agent.Command{Binary: binary, Home: string(env.Home)}
	}
	return agent.Command{Binary: binary}
}

// add plans for one agent. Its hooks do not wait for its server, but a server
// would have nothing new to serve without them.
func (p *Plan) add(host agent.Host, plan func(agent.Setting) ([]agent.Edit, error)) {
	hooked := p.take(host.Name(), host.Hooks(p.env), plan)
	if hooked {
		p.Agents = append(p.Agents, host.Name())
	}
	if server := host.Server(p.env); server != nil && (hooked || !p.connecting) {
		p.take("the MCP setting of "+host.Name(), server, plan)
	}
}

// take plans for one setting, and reports whether that could be done.
func (p *Plan) take(subject string, setting agent.Setting, plan func(agent.Setting) ([]agent.Edit, error)) bool {
	edits, err := plan(setting)
	if slices.ContainsFunc(edits, func(edit agent.Edit) bool { return !filepath.IsAbs(edit.Path) }) {
		edits, err = nil, errors.New("HOME is not set, so its settings cannot be found")
	}
	// A setting in several files may have edits for some and an error for another.
	if p.Edits = append(p.Edits, edits...); err == nil {
		return true
	}
	// One broken file may hold both of an agent's settings.
	told := slices.ContainsFunc(p.Failures, func(earlier error) bool { return errors.Unwrap(earlier).Error() == err.Error() })
	if err = fmt.Errorf("%s is left as it is: %w", subject, err); errors.Is(err, agent.ErrNotOurs) {
		p.Spared = append(p.Spared, err)
	} else if !told {
		p.Failures = append(p.Failures, err)
	}
	return len(edits) > 0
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
	if err := r.save(p.env.Home); err != nil {
		return err
	}
	return p.applyAll(func(edit agent.Edit) error {
		// The record goes first, so that a crash leaves no edit that cannot be undone.
		r.note(edit)
		if err := r.save(p.env.Home); err != nil {
			return err
		}
		return write(edit, false)
	})
}

// applyAll goes on after a failure, so that one agent's locked file does not hold up the others.
func (p Plan) applyAll(commit func(agent.Edit) error) error {
	var failures []error
	for _, edit := range p.Edits {
		failures = append(failures, apply(edit, commit))
	}
	return errors.Join(failures...)
}

func (p Plan) remove(r record) error {
	err := p.applyAll(func(edit agent.Edit) error { return write(edit, slices.Contains(r.Created, edit.Path)) })
	for _, folder := range slices.Backward(slices.Sorted(slices.Values(r.Folders))) {
		_ = os.Remove(folder) // it stays if anything else has been put there
	}
	if err != nil || len(p.Failures) > 0 {
		return err // some settings may remain, and the record is needed to take them out
	}
	r.removeCopy()
	return errors.Join(safefile.Remove(p.env.Home.Installed()), safefile.Remove(p.env.Home.Only()))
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
