package server

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/yamledit"
)

// YAML is the format with a mapping of servers under mcp_servers.
type YAML struct{}

var _ Format = YAML{}

func yamlPath(below ...string) []string { return append([]string{"mcp_servers", name}, below...) }

func (YAML) find(data []byte) (*entry, error) {
	doc, err := yamledit.Parse(data, nil)
	if err != nil || !doc.At(yamlPath()...).Exists() {
		return nil, err
	}
	found := doc.At(yamlPath()...)
	e := &entry{command: found.At("command").Text(), off: slices.Contains([]string{"false", "no", "off"}, strings.ToLower(found.At("enabled").Text()))}
	for _, arg := range found.At("args").Items() {
		e.args = append(e.args, arg.Text())
	}
	return e, nil
}

func (YAML) add(data []byte, e entry) ([]byte, agent.Blanks, error) {
	return editYAML(data, nil, func(doc *yamledit.Document) {
		doc.Add(yamlPath(), "{command: "+yamledit.String(e.command)+", args: "+e.yamlArgs()+"}")
	})
}

func (YAML) update(data []byte, e entry) ([]byte, agent.Blanks, error) {
	return editYAML(data, nil, func(doc *yamledit.Document) {
		doc.Remove(yamlPath("args"))
		doc.Add(yamlPath("args"), e.yamlArgs())
		doc.Remove(yamlPath("command"))
		doc.Add(yamlPath("command"), yamledit.String(e.command))
	})
}

func (YAML) remove(data []byte, blanks agent.Blanks) ([]byte, agent.Blanks, error) {
	return editYAML(data, blanks, func(doc *yamledit.Document) { doc.Remove(yamlPath()) })
}

func editYAML(data []byte, blanks agent.Blanks, edit func(*yamledit.Document)) ([]byte, agent.Blanks, error) {
	doc, err := yamledit.Parse(data, blanks)
	if err != nil {
		return nil, nil, err
	}
	edit(doc)
	return doc.Result()
}

func (e entry) yamlArgs() string {
	var args []string
	for _, arg := range e.args {
		args = append(args, yamledit.String(arg))
	}
	return "[" + strings.Join(args, ", ") + "]"
}
