package hooks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/safefile"
)

// lifecycle holds the events that every agent has.
var lifecycle = []string{"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"}

// timeout is in seconds, and the most that Codex allows at the end of a session.
const timeout = 3

// File is a settings file of the shape {"hooks":{EVENT:[{"hooks":[HANDLER]}]}}.
type File struct {
	Agent, Path string
	// AfterTool lists the agent's events that follow a tool. They are hooked for the shell alone.
	AfterTool []string
}

func (f File) events() []string { return slices.Concat(lifecycle, f.AfterTool) }

// Found is what a settings file holds.
type Found struct {
	Document gjson.Result
	// Handlers are baton's own.
	Handlers []Handler
}

// Handler is one hook, with its position in the file.
type Handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`

	Event string `json:"-"`
	Group int    `json:"-"`
	Index int    `json:"-"`
	// Matcher is the group's, and nil if that has none.
	Matcher *string `json:"-"`
}

func (h Handler) path() []string {
	return []string{"hooks", h.Event, strconv.Itoa(h.Group), "hooks", strconv.Itoa(h.Index)}
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

func (f File) newGroup(event, command string) group {
	g := group{Hooks: []Handler{{Type: "command", Command: command, Timeout: timeout}}}
	if slices.Contains(f.AfterTool, event) {
		g.Matcher = shellTool
	}
	return g
}

// Connect adds baton's hooks after all others, or updates them where they
// stand: Codex's trust goes by position.
func (f File) Connect(baton agent.Command) ([]agent.Edit, error) {
	command := commandLine(baton, f.Agent)
	return f.edit(func(doc *jsonedit.Document, found Found) error {
		// A second hook of baton's, as from merged dotfiles, would hand everything over twice.
		for i, h := range slices.Backward(found.Handlers) {
			if i > 0 && found.Handlers[i-1].Event == h.Event {
				remove(doc, h, nil)
			}
		}
		for _, event := range f.events() {
			var err error
			if i := slices.IndexFunc(found.Handlers, func(h Handler) bool { return h.Event == event }); i < 0 {
				err = doc.Append([]string{"hooks", event}, f.newGroup(event, command))
			} else if h := found.Handlers[i]; h.Command != command {
				err = doc.Set(append(h.path(), "command"), command)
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
			remove(doc, h, blanks[f.Path])
		}
		if len(found.Handlers) > 0 {
			doc.Restore(blanks[f.Path])
		}
		return nil
	})
}

// remove deletes a handler with the containers that hold nothing else, unless they are among blanks.
func remove(doc *jsonedit.Document, h Handler, blanks agent.Blanks) {
	path := h.path()
	// The enclosing containers are the group's handlers, the event's groups, and all events.
	for _, enclosing := range [][]string{path[:4], path[:2], path[:1]} {
		_, wasThere := blanks[jsonedit.Pointer(enclosing)]
		if wasThere || size(gjson.GetBytes(doc.Standard(), strings.Join(enclosing, "."))) > 1 {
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
	doc, err := f.read()
	if err != nil {
		return Found{}, agent.Unreadable(err)
	}
	found := f.find(doc)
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
	case slices.ContainsFunc(found.Handlers, func(h Handler) bool { return h.Command != commandLine(baton, f.Agent) }):
		what = fmt.Sprintf("the hooks in %s name another binary or another BATON_HOME", f.Path)
	default:
		return found, nil
	}
	return found, []agent.Problem{{What: what, Fix: "run: baton init"}}
}

func (f File) edit(change func(*jsonedit.Document, Found) error) ([]agent.Edit, error) {
	return agent.PlanEdit(f.Path, func(before []byte) ([]byte, agent.Blanks, error) {
		return jsonedit.Edit(before, func(doc *jsonedit.Document) error { return change(doc, f.find(doc)) })
	})
}

func (f File) read() (*jsonedit.Document, error) {
	data, err := safefile.Read(f.Path)
	if err != nil {
		return nil, err
	}
	doc, err := jsonedit.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return doc, nil
}

func (f File) find(doc *jsonedit.Document) Found {
	found := Found{Document: gjson.ParseBytes(doc.Standard())}
	for _, event := range f.events() {
		groups := found.Document.Get("hooks." + event)
		for g := range groups.Get("#").Int() {
			handlers := groups.Get(fmt.Sprintf("%d.hooks", g))
			var matcher *string
			if m := groups.Get(fmt.Sprintf("%d.matcher", g)); m.Type == gjson.String {
				matcher = &m.Str
			}
			for i, handler := range handlers.Array() {
				if command := handler.Get("command").Str; handlers.IsArray() && IsOurs(command, f.Agent) {
					found.Handlers = append(found.Handlers, Handler{
						Command: command, Timeout: handler.Get("timeout").Int(), Event: event, Group: int(g), Index: i, Matcher: matcher,
					})
				}
			}
		}
	}
	return found
}
