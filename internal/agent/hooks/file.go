package hooks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
)

// File is a settings file of the shape {"hooks":{EVENT:[{"hooks":[HANDLER]}]}}, or of one near it.
type File struct {
	Agent, Path string
	// AfterTool lists the agent's events that follow a tool. They are hooked for the shell alone.
	AfterTool []string
	Layout
}

const versionKey = "version"

// Found is what a settings file holds.
type Found struct {
	Document gjson.Result
	// Handlers are baton's own.
	Handlers []Handler
}

// Handler is one hook, with its position in the file.
type Handler struct {
	Command string
	Timeout int64

	Event        string
	Group, Index int
	// Matcher is the group's, and nil if that has none.
	Matcher *string
}

// Connect adds baton's hooks after all others, or updates them where they
// stand: an agent's trust may go by position.
func (f File) Connect(baton agent.Command) ([]agent.Edit, error) {
	command := f.command(baton)
	return f.edit(func(doc *jsonedit.Document, found Found) error {
		// A second hook of baton's, as from merged dotfiles, would hand everything over twice.
		for i, h := range slices.Backward(found.Handlers) {
			if i > 0 && found.Handlers[i-1].Event == h.Event {
				f.remove(doc, h, nil)
			}
		}
		if f.Flat {
			if err := doc.Lend(versionKey, 1, hookCount(doc)); err != nil {
				return err
			}
		}
		for _, event := range f.events() {
			var err error
			if i := slices.IndexFunc(found.Handlers, func(h Handler) bool { return h.Event == event }); i < 0 {
				err = doc.Append([]string{"hooks", event}, f.newEntry(event, command))
			} else if h := found.Handlers[i]; h.Command != command {
				err = doc.Set(append(f.pathOf(h), f.commandKey()), command)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Disconnect removes baton's hooks, and the containers that were made for them.
func (f File) Disconnect(_ agent.Command, blanks map[string]agent.Blanks) ([]agent.Edit, error) {
	return f.edit(func(doc *jsonedit.Document, found Found) error {
		for _, h := range slices.Backward(found.Handlers) {
			f.remove(doc, h, blanks[f.Path])
		}
		if len(found.Handlers) > 0 {
			// Hooks that the user has added meanwhile need the version too.
			doc.TakeBack(versionKey, hookCount(doc), blanks[f.Path])
			doc.Restore(blanks[f.Path])
		}
		return nil
	})
}

func hookCount(doc *jsonedit.Document) string {
	return strconv.Itoa(len(doc.Content().Get("hooks.@values.@flatten").Array()))
}

// remove deletes a handler with the containers that hold nothing else, unless they are among blanks.
func (f File) remove(doc *jsonedit.Document, h Handler, blanks agent.Blanks) {
	path := f.pathOf(h)
	// The enclosing containers are the group's handlers, the event's groups, and all events.
	containers := [][]string{path[:2], path[:1]}
	if !f.Flat {
		containers = slices.Insert(containers, 0, path[:4])
	}
	for _, enclosing := range containers {
		_, wasThere := blanks[jsonedit.Pointer(enclosing)]
		if wasThere || size(doc.Content().Get(strings.Join(enclosing, "."))) > 1 {
			break
		}
		path = enclosing[:min(len(enclosing), 3)]
	}
	doc.Remove(path)
}

func size(container gjson.Result) int {
	if container.IsArray() {
		return len(container.Array())
	}
	return len(container.Map())
}

// Inspect returns what the file holds, and what keeps its hooks from reaching baton.
func (f File) Inspect(baton agent.Command) (Found, []agent.Problem) {
	content, err := jsonedit.Commented.Read(f.Path)
	if err != nil {
		return Found{}, agent.Unreadable(err)
	}
	found := f.find(content)
	var missing []string
	for _, event := range f.events() {
		if !slices.ContainsFunc(found.Handlers, func(h Handler) bool { return h.Event == event }) {
			missing = append(missing, event)
		}
	}
	what := ""
	switch {
	case len(missing) > 0:
		what = fmt.Sprintf("%s has no baton hook for %s", f.Path, strings.Join(missing, ", "))
	case slices.ContainsFunc(found.Handlers, func(h Handler) bool { return h.Command != f.command(baton) }):
		what = fmt.Sprintf("the hooks in %s name another binary or another BATON_HOME", f.Path)
	default:
		return found, nil
	}
	return found, []agent.Problem{{What: what, Fix: "run: baton init"}}
}

// Diagnose implements [agent.Setting].
func (f File) Diagnose(baton agent.Command) []agent.Problem {
	_, problems := f.Inspect(baton)
	return problems
}

func (f File) edit(change func(*jsonedit.Document, Found) error) ([]agent.Edit, error) {
	return agent.PlanEdit(f.Path, func(before []byte) ([]byte, agent.Blanks, error) {
		return jsonedit.Commented.Edit(before, func(doc *jsonedit.Document) error { return change(doc, f.find(doc.Content())) })
	})
}

func (f File) find(content gjson.Result) Found {
	found := Found{Document: content}
	for _, event := range f.events() {
		groups := found.Document.Get("hooks." + event)
		if !groups.IsArray() {
			continue
		}
		for g, group := range groups.Array() {
			var matcher *string
			if m := group.Get("matcher"); m.Type == gjson.String {
				matcher = &m.Str
			}
			for i, handler := range f.handlersOf(group) {
				if command := handler.Get(f.commandKey()).Str; IsOurs(command, f.Agent) {
					found.Handlers = append(found.Handlers, Handler{
						Command: command, Timeout: handler.Get(f.timeoutKey()).Int(), Event: event, Group: g, Index: i, Matcher: matcher,
					})
				}
			}
		}
	}
	return found
}

func (l Layout) handlersOf(group gjson.Result) []gjson.Result {
	if l.Flat {
		return []gjson.Result{group}
	}
	if handlers := group.Get("hooks"); handlers.IsArray() {
		return handlers.Array()
	}
	return nil
}
