package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/agent/jsonl"
)

// JSON is the format {"mcpServers":{NAME:{"type":"stdio","command":…,"args":[…]}}}, and those near it.
type JSON struct {
	// Servers is the dotted path of the servers, if not mcpServers, and Type that of a new one, if not stdio.
	Servers, Type string
	// Joined is set if "command" is a list that holds the arguments too.
	Joined bool
	// Also is an object with more members for a new server.
	Also   string
	Syntax jsonedit.Syntax
}

func (j JSON) path(below ...string) []string {
	return append(strings.Split(cmp.Or(j.Servers, "mcpServers")+"."+name, "."), below...)
}

func (j JSON) find(data []byte) (*entry, error) {
	doc, err := j.Syntax.Parse(data)
	if err != nil {
		return nil, err
	}
	found := doc.Content().Get(strings.Join(j.path(), "."))
	if !found.Exists() {
		return nil, nil
	}
	e := &entry{command: found.Get("command").Str, off: found.Get("enabled").Type == gjson.False}
	args := found.Get("args").Array()
	if words := found.Get("command"); j.Joined && words.Get("#").Int() > 0 {
		e.command, args = words.Get("0").Str, words.Array()[1:]
	}
	for _, arg := range args {
		e.args = append(e.args, arg.Str)
	}
	return e, nil
}

func (j JSON) add(data []byte, e entry) ([]byte, agent.Blanks, error) {
	members := struct {
		Type    string   `json:"type"`
		Command any      `json:"command"`
		Args    []string `json:"args,omitempty"`
	}{cmp.Or(j.Type, "stdio"), e.command, e.args}
	if j.Joined {
		members.Command, members.Args = e.words(), nil
	}
	return j.Syntax.Edit(data, func(doc *jsonedit.Document) error {
		err := doc.Add(j.path(), members)
		for key, value := range jsonl.Members(j.Also) {
			err = cmp.Or(err, doc.Add(j.path(key), json.RawMessage(value)))
		}
		return err
	})
}

func (j JSON) update(data []byte, e entry) ([]byte, agent.Blanks, error) {
	return j.Syntax.Edit(data, func(doc *jsonedit.Document) error {
		if j.Joined {
			return doc.Set(j.path("command"), e.words())
		}
		return errors.Join(doc.Set(j.path("command"), e.command), doc.Set(j.path("args"), e.args))
	})
}

// remove also deletes the objects that were made for the server, and hold nothing else.
func (j JSON) remove(data []byte, blanks agent.Blanks) ([]byte, agent.Blanks, error) {
	return j.Syntax.Edit(data, func(doc *jsonedit.Document) error {
		doc.Prune(j.path(), blanks)
		return nil
	})
}

func (e entry) words() []string { return append([]string{e.command}, e.args...) }
