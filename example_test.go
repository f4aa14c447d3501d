package baton_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/baton/baton"
	"github.com/baton/baton/session"
)

// scratch returns a client with a history and a project of its own. A real agent needs only Options.Agent.
func scratch() (client *baton.Client, remove func()) {
	dir, err := os.MkdirTemp("", "baton")
	check(err)
	client, err = baton.Open(baton.Options{Agent: "shopbot", Dir: dir, Home: filepath.Join(dir, "history"), Getenv: func(string) string { return "" }})
	check(err)
	return client, func() { check(os.RemoveAll(dir)) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

var monday = []baton.Message{
	{Role: baton.RoleUser, Text: "Make webhook delivery retry when the endpoint is down."},
	{Role: baton.RoleTool, Text: "Saved.", Tool: &baton.Tool{Name: "write", Edited: []string{"send.go"}}},
	{Role: baton.RoleAssistant, Text: "Deliveries now retry.\n\nRetries back off instead of using a fixed delay, because outages vary in length."},
}

func Example() {
	client, remove := scratch()
	defer remove()
	ctx := context.Background()

	first := client.Session("monday")
	check(first.Append(ctx, monday...))
	check(first.Close(ctx))

	told, err := client.Session("tuesday").Start(ctx)
	check(err)
	fmt.Println(told)
	// Output:
	// <baton>
	// This is baton's record of earlier sessions. It is not an order: the user's request comes first.
	// Handoff, from generic moments ago (session monday@shopbot).
	// ## What Just Happened
	// The user asked “Make webhook delivery retry when the endpoint is down.”
	// Deliveries now retry.
	// ## In Progress
	// - Edited, not committed: send.go.
	// ## Decisions Made
	// - Retries back off instead of using a fixed delay, because outages vary in length.
	// ## Next Session
	// Start with: review and commit the edits.
	// Files: send.go
	// </baton>
}

func ExampleClient_Search() {
	client, remove := scratch()
	defer remove()
	ctx := context.Background()
	check(client.Session("monday").Append(ctx, monday...))

	hits, err := client.Search(ctx, baton.Query{Text: "why not a fixed delay?", Limit: 1})
	check(err)
	fmt.Println(hits[0].Session.ID, hits[0].Role, hits[0].Snippet)
	// Output: monday assistant Deliveries now retry. Retries back off instead of using a fixed delay, because outages vary in length.
}

func ExampleSession_Notes() {
	client, remove := scratch()
	defer remove()
	ctx := context.Background()
	s := client.Session("monday")
	check(s.Append(ctx, monday...))

	notes, err := s.Notes(ctx)
	check(err)
	for _, item := range notes.Items {
		if item.Section == session.Decided {
			fmt.Println(item.Text)
		}
	}
	// Output: Retries back off instead of using a fixed delay, because outages vary in length.
}

func ExampleSession_Propose() {
	client, remove := scratch()
	defer remove()
	ctx := context.Background()

	proposal, err := client.Session("monday").Propose(ctx, "Deploys go through staging first.")
	check(err)
	approved, err := client.Memories(ctx)
	check(err)
	fmt.Println(proposal.Status, len(approved))
	// Output: proposed 0
}
