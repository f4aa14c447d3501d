package jsonl

import (
	"github.com/tidwall/gjson"

	"github.com/baton/baton/session"
)

// MergedTodos reads the input of a tool whose "todos" have ids, and replace the list unless it says "merge".
func MergedTodos(input gjson.Result) (session.Action, []session.Todo) {
	list := gjson.Parse(input.Get("todos").String()) // it may be JSON in a string
	todos := Todos(list, "content")
	for i, todo := range list.Array() {
		todos[i].ID = todo.Get("id").String()
	}
	if input.Get("merge").Bool() {
		return session.UpdateTodos, todos
	}
	return session.SetTodos, todos
}
