package copilot

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/session"
)

const todoDone session.TodoStatus = "done"

// checklist reads the Markdown in which older versions kept their todos.
func checklist(text string) (todos []session.Todo) {
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t-*")
		if box, task, found := strings.Cut(line, "] "); found && len(box) == len("[x") && box[0] == '[' {
			todo := session.Todo{Text: strings.TrimSpace(task), Status: todoDone}
			if box[1] == ' ' {
				todo.Status = session.TodoPending
			}
			todos = append(todos, todo)
		}
	}
	return todos
}

var sqlToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`--[^\n]*|'(?:[^']|'')*'|"[^"]*"|\w+|\S`) })

// words is SQL as tokens. All but strings are in lower case.
type words []string

// todoChanges reads the SQL with which newer versions keep their todos. After a change
// that it cannot follow the list is emptied, as no list is better than a stale one.
func todoChanges(query string) (session.Action, []session.Todo) {
	var changes []session.Todo
	for _, statement := range statements(query) {
		table := slices.Index(statement, "todos")
		if table < 1 || !slices.Contains([]string{"insert", "replace", "update", "delete"}, statement[0]) ||
			!slices.Contains([]string{"into", "update", "delete from"}, verbBefore(statement[:table])) {
			continue
		}
		var todos []session.Todo
		switch rest := statement[table+1:]; statement[0] {
		case "update":
			todos = rest.updated()
		case "delete":
			todos = rest.chosen(session.Todo{Status: todoDone})
		default:
			todos = rest.inserted()
		}
		if len(todos) == 0 {
			return session.SetTodos, nil
		}
		changes = append(changes, todos...)
	}
	if len(changes) == 0 {
		return "", nil
	}
	return session.UpdateTodos, changes
}

// verbBefore returns the words that make the table after them the one that is written.
func verbBefore(start words) string {
	if slices.Equal(start, words{"delete", "from"}) {
		return "delete from"
	}
	return start[len(start)-1]
}

func statements(query string) []words {
	all := []words{nil}
	for _, token := range sqlToken().FindAllString(query, -1) {
		switch last := len(all) - 1; {
		case token == ";":
			all = append(all, nil)
		case token[0] == '\'', token[0] == '"':
			all[last] = append(all[last], token)
		case !strings.HasPrefix(token, "--"):
			all[last] = append(all[last], strings.ToLower(token))
		}
	}
	return all
}

// inserted reads "(COLUMNS) VALUES (…), (…)".
func (w words) inserted() (todos []session.Todo) {
	columns, w := w.list()
	for len(w) > 1 && (w[0] == "values" || w[0] == ",") {
		var row words
		row, w = w[1:].list()
		todo := session.Todo{Status: session.TodoPending}
		for i := range min(len(row), len(columns)) {
			set(&todo, columns[i], row[i])
		}
		todos = append(todos, todo)
	}
	return todos
}

// updated reads "SET COLUMN = VALUE, … WHERE …".
func (w words) updated() []session.Todo {
	where := slices.Index(w, "where")
	var change session.Todo
	for i := 1; i+1 < where; i++ {
		if w[i] == "=" && !set(&change, w[i-1], w[i+1]) {
			return nil
		}
	}
	return w[max(0, where):].chosen(change)
}

// chosen gives change to each todo that "WHERE id = …" or "WHERE id IN (…)" names.
func (w words) chosen(change session.Todo) (todos []session.Todo) {
	if len(w) < 4 || w[0] != "where" || w[1] != "id" {
		return nil
	}
	ids, rest := w[3:4], w[4:]
	if w[2] == "in" {
		ids, rest = w[3:].list()
	} else if w[2] != "=" {
		return nil
	}
	for _, id := range ids {
		if len(rest) > 0 || !set(&change, "id", id) {
			return nil
		}
		todos = append(todos, change)
	}
	return todos
}

// list returns the first word of each item in the brackets that w opens with, and what follows them.
func (w words) list() (items, rest words) {
	depth := 0
	for i, word := range w {
		if depth == 1 && (w[i-1] == "," || i == 1) {
			items = append(items, word)
		}
		switch word {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth <= 0 {
			return items, w[i+1:]
		}
	}
	return nil, nil
}

// set reports false if the column is one of a todo's, and the value is not written out.
func set(todo *session.Todo, column, value string) bool {
	quoted := len(value) > 1 && (value[0] == '\'' || value[0] == '"')
	if quoted {
		value = strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	switch column {
	case "id":
		todo.ID = value
	case "title":
		todo.Text = value
	case "status":
		todo.Status = session.TodoStatus(value)
	default:
		return true
	}
	return quoted || strings.Trim(value, "0123456789") == ""
}
