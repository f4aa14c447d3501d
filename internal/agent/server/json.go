package server

import (
	"errors"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
)

// JSON is the format {"mcpServers":{NAME:{"command":…,"args":[…]}}}.
type JSON struct{}

const jsonServers = "mcpServers"

func (JSON) find(data []byte) (*entry, error) {
	doc, err := jsonedit.Parse(data)
	if err != nil {
		return nil, err
	}
	found := gjson.GetBytes(doc.Standard(), jsonServers+"."+name)
	if !found.Exists() {
		return nil, nil
	}
	e := &entry{command: found.Get("command").Str}
	for _, arg := range found.Get("args").Array() {
		e.args = append(e.args, arg.Str)
	}
	return e, nil
}

func (JSON) add(data []byte, e entry) ([]byte, agent.Blanks, error) {
	return jsonedit.Edit(data, func(doc *jsonedit.Document) error {
		return doc.Add([]string{jsonServers, name}, struct {
			Type    string   `json:"type"`
			Command string   `json:"command"`
			Args    []string `json:"args"`
		}{"stdio", e.command, e.args})
	})
}

func (JSON) update(data []byte, e entry) ([]byte, agent.Blanks, error) {
	return jsonedit.Edit(data, func(doc *jsonedit.Document) error {
		return errors.Join(doc.Set([]string{jsonServers, name, "command"}, e.command), doc.Set([]string{jsonServers, name, "args"}, e.args))
	})
}

func (JSON) remove(data []byte, blanks agent.Blanks) ([]byte, agent.Blanks, error) {
	return jsonedit.Edit(data, func(doc *jsonedit.Document) error {
		path := []string{jsonServers, name}
		_, wasThere := blanks[jsonedit.Pointer(path[:1])]
		if !wasThere && len(gjson.GetBytes(doc.Standard(), jsonServers).Map()) == 1 {
			path = path[:1]
		}
		doc.Remove(path)
		doc.Restore(blanks)
		return nil
	})
}
