package mcp

import (
	"context"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/terminal"
)

const instructions = "baton remembers this project's earlier agent sessions. Search it before redoing work, or to learn why code is as it is."

// tools are what both a [Server] and a [Hub] offer.
type tools interface {
	search(context.Context, *sdk.CallToolRequest, searchInput) (string, error)
	show(context.Context, *sdk.CallToolRequest, showInput) (string, error)
	handoff(context.Context, *sdk.CallToolRequest, handoffInput) (string, error)
	checkpoint(context.Context, *sdk.CallToolRequest, checkpointInput) (string, error)
	remember(context.Context, *sdk.CallToolRequest, rememberInput) (string, error)
}

// arguments describes, by name, the strings that a tool takes beside its input.
type arguments map[string]string

// addTools defines the tools. more returns the further arguments of one.
func addTools(server *sdk.Server, t tools, more func(*sdk.Tool) arguments) {
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true}
	adds := &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	add(server, &sdk.Tool{
		Name: "search", Annotations: reads,
		Description: `Search past sessions: a question, "exact phrase", path, identifier, error or commit hash.`,
	}, more, t.search)
	add(server, &sdk.Tool{Name: "show", Annotations: reads, Description: "Read a session or messages by ref."}, more, t.show)
	add(server, &sdk.Tool{Name: "handoff", Annotations: reads, Description: "Where the work on a branch stands."}, more, t.handoff)
	add(server, &sdk.Tool{
		Name: "checkpoint", Annotations: adds,
		Description: "Put something on record for later sessions. start also returns the handoff. wrong hides a line of baton's that the user says is wrong.",
	}, more, t.checkpoint)
	add(server, &sdk.Tool{
		Name: "remember", Annotations: adds,
		Description: "Propose a lasting correction, preference or fact for the user to approve. Not for progress.",
	}, more, t.remember)
}

// add registers a tool that answers with text.
func add[In any](server *sdk.Server, tool *sdk.Tool, more func(*sdk.Tool) arguments, answer func(context.Context, *sdk.CallToolRequest, In) (string, error)) {
	schema, _ := jsonschema.For[In](nil) // our own types always have one
	for name, description := range more(tool) {
		schema.Properties[name] = &jsonschema.Schema{Type: "string", Description: description}
	}
	tool.InputSchema = schema
	sdk.AddTool(server, tool, func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		text, err := guarded(func() (string, error) { return answer(ctx, req, in) })
		if err != nil {
			return nil, nil, err
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: terminal.Shown(text)}}}, nil, nil
	})
}
