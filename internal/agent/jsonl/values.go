package jsonl

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/session"
)

// Text returns content that is either a string or a list of blocks. Blocks
// without text, such as images, are left out.
func Text(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	return joinTexts(Value(content.Raw), Value.Str)
}

func joinTexts(blocks Value, decode func(Value) string) string {
	var texts []string
	for block := range Elements(string(blocks)) {
		if text := decode(member(string(block), "text")); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// Args returns the members of a call's input, except those named.
func Args(input gjson.Result, except ...string) []session.Arg {
	var args []session.Arg
	for name, value := range Members(input.Raw) {
		if !slices.Contains(except, name) {
			args = append(args, session.Arg{Name: name, Value: value.Parse().String()})
		}
	}
	return args
}

// Todos reads a list of objects that have a status, and their text under field.
func Todos(list gjson.Result, field string) []session.Todo {
	var todos []session.Todo
	for _, todo := range list.Array() {
		todos = append(todos, session.Todo{Text: todo.Get(field).Str, Status: session.TodoStatus(todo.Get("status").Str)})
	}
	return todos
}
