package server

import (
	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/tomledit"
)

// TOML is the format with a table [mcp_servers.NAME] for each server. It has no
// blanks: nothing is made for a table but the table itself.
type TOML struct{}

var _ Format = TOML{}

const passedKey = "env_vars"

var tomlTable = []string{"mcp_servers", name}

func (TOML) find(data []byte) (*entry, error) {
	var settings struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	if err := tomledit.Decode(data, &settings); err != nil || settings.Servers[name] == nil {
		return nil, err
	}
	// The entry may be anyone's, and so have any shape.
	table, _ := settings.Servers[name].(map[string]any)
	e := &entry{off: table["enabled"] == false}
	e.command, _ = table["command"].(string)
	e.args, e.passed = textsIn(table["args"]), textsIn(table[passedKey])
	return e, nil
}

func textsIn(value any) (texts []string) {
	list, _ := value.([]any)
	for _, item := range list {
		text, _ := item.(string)
		texts = append(texts, text)
	}
	return texts
}

func (TOML) add(data []byte, e entry) ([]byte, agent.Blanks, error) {
	after, err := tomledit.AddTable(data, tomlTable, e.pairs()...)
	if err == nil {
		after, err = tomledit.Extend(after, tomlTable, passedKey, e.passed)
	}
	return after, nil, err
}

func (TOML) update(data []byte, e entry) ([]byte, agent.Blanks, error) {
	after, err := tomledit.Set(data, tomlTable, e.pairs()...)
	if err == nil {
		after, err = tomledit.Extend(after, tomlTable, passedKey, e.passed)
	}
	return after, nil, err
}

func (TOML) remove(data []byte, _ agent.Blanks) ([]byte, agent.Blanks, error) {
	after, err := tomledit.Remove(data, tomlTable)
	return after, nil, err
}

func (e entry) pairs() []tomledit.Pair {
	return []tomledit.Pair{{Key: "command", Value: tomledit.String(e.command)}, {Key: "args", Value: tomledit.Strings(e.args)}}
}
