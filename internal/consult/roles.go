package consult

import (
	"cmp"
	_ "embed" // the built-in roles
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/model"
)

//go:embed roles.toml
var builtIn []byte

// For a role that names none.
const (
	usualRole      = "senior_developer"
	usualModel     = "llama3.1:8b"
	usualMaxTokens = 2000
)

// Role is an adviser, with the settings and the environment applied.
type Role struct {
	Name string `json:"name"`
	config.RoleSettings
	// offBy names the setting that disables it, if one does.
	offBy string
}

type roles []Role

// loadRoles returns all roles, by name.
func loadRoles(env config.Env, s config.ConsultSettings) (roles, error) {
	var data map[string]config.RoleSettings
	if err := toml.Unmarshal(builtIn, &data); err != nil {
		return nil, err
	}
	for name, changes := range s.Roles {
		// The commands of baton consult stand where a role does.
		reserved := slices.Contains([]string{"list", "show", "end", "roles", "decide", "send", "help"}, name)
		if reserved || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
			return nil, fmt.Errorf("%s: %q cannot name a role: use small letters, digits and _, and none of the commands of baton consult", env.SettingsFile, name)
		}
		data[name] = merged(data[name], changes)
	}
	// The model in the settings is for closing sessions. One in the environment is for whatever the run does.
	thisRun := model.Choice(env, config.ModelSettings{})
	var all roles
	for _, name := range slices.Sorted(maps.Keys(data)) {
		r := Role{Name: name, RoleSettings: merged(usual(name), data[name])}
		r.Model = cmp.Or(strings.TrimSpace(env.Getenv(r.variable("MODEL"))), s.Model, s.Roles[name].Model, thisRun, r.Model)
		switch own := r.variable("LLM_ENABLED"); {
		case isNo(env.Getenv("LLM_ENABLED")):
			r.offBy = "LLM_ENABLED"
		case isNo(env.Getenv(own)):
			r.offBy = own
		case env.Getenv(own) == "" && !*r.Enabled:
			r.offBy = "consult.roles." + name + ".enabled in " + env.SettingsFile
		}
		r.Enabled = new(r.offBy == "")
		all = append(all, r)
	}
	return all, nil
}

func usual(name string) config.RoleSettings {
	return config.RoleSettings{
		Title: strings.ReplaceAll(name, "_", " "), Model: usualModel, Enabled: new(true), MaxTokens: usualMaxTokens,
		Responsibilities: []string{}, MayApprove: []string{}, Escalates: []string{}, Collaborators: []string{},
	}
}

// merged returns base with the fields that changes sets.
func merged(base, changes config.RoleSettings) config.RoleSettings {
	list := func(changed, base []string) []string {
		if changed != nil {
			return changed
		}
		return base
	}
	return config.RoleSettings{
		Title: cmp.Or(changes.Title, base.Title), Model: cmp.Or(changes.Model, base.Model), Enabled: cmp.Or(changes.Enabled, base.Enabled),
		Responsibilities: list(changes.Responsibilities, base.Responsibilities), MayApprove: list(changes.MayApprove, base.MayApprove),
		Escalates: list(changes.Escalates, base.Escalates), Collaborators: list(changes.Collaborators, base.Collaborators),
		Instructions: cmp.Or(changes.Instructions, base.Instructions), Temperature: cmp.Or(changes.Temperature, base.Temperature),
		MaxTokens: cmp.Or(changes.MaxTokens, base.MaxTokens),
	}
}

func isNo(value string) bool {
	return slices.Contains([]string{"false", "0", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
}

func (r Role) variable(suffix string) string { return strings.ToUpper(r.Name) + "_" + suffix }

const onOllama = "ollama/"

// modelID is the role's model as PROVIDER/NAME. One that names no provider is Ollama's.
func (r Role) modelID() string {
	if model.NamesProvider(r.Model) {
		return r.Model
	}
	return onOllama + r.Model
}

// named takes a name in any case, with hyphens or spaces for underscores.
func (all roles) named(name string) (Role, error) {
	plain := strings.ToLower(strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSpace(name)))
	var names []string
	for _, r := range all {
		if r.Name == plain {
			return r, nil
		}
		names = append(names, r.Name)
	}
	return Role{}, invalid("there is no role %q; the roles are %s", name, strings.Join(names, ", "))
}

// text tells the model who it is.
func (r Role) text() string {
	text := fmt.Sprintf("You are this project's %s (%s). Answer as that adviser: briefly, concretely, and from what you are given. Say so when you do not know.\n", r.Title, r.Name)
	if r.Instructions != "" {
		text += strings.TrimSpace(r.Instructions) + "\n"
	}
	for _, part := range []struct {
		label string
		list  []string
	}{
		{"Your responsibilities", r.Responsibilities},
		{"You have the authority to approve", r.MayApprove},
		{"You must escalate", r.Escalates},
		{"You work with", r.Collaborators},
	} {
		if len(part.list) > 0 {
			text += part.label + ": " + strings.Join(part.list, ", ") + ".\n"
		}
	}
	return text
}

// IsSetUp reports whether the user has shown that they want to consult.
func IsSetUp(env config.Env) bool {
	settings, err := config.LoadSettings(env)
	s := settings.Consult
	switch {
	case err != nil, isNo(env.Getenv("LLM_ENABLED")):
		return false
	case s.Enabled != nil:
		return *s.Enabled
	case s.Model != "", s.Role != "", len(s.Roles)+len(s.Services) > 0, env.Getenv("LLM_ENABLED") != "":
		return true
	}
	all, _ := loadRoles(env, s) // only the user's own roles can be at fault, and there are none
	if slices.ContainsFunc(all, func(r Role) bool { return env.Getenv(r.variable("MODEL"))+env.Getenv(r.variable("LLM_ENABLED")) != "" }) {
		return true
	}
	// The endpoint says nothing of consulting if it is there for another model.
	others := []string{model.Choice(env, settings.Model), embed.Choice(env, settings.Embed)}
	return env.Getenv("OLLAMA_ENDPOINT") != "" && !slices.ContainsFunc(others, func(id string) bool { return strings.HasPrefix(id, onOllama) })
}
