package baton_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/baton/baton"
	"github.com/baton/baton/session"
)

func ExampleClient_Consult() {
	// This stands in for Ollama.
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintln(w, `{"message":{"content":"Keep the queue in Postgres."},"done":true}`)
	}))
	defer ollama.Close()
	dir, err := os.MkdirTemp("", "baton")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	variables := map[string]string{"OLLAMA_ENDPOINT": ollama.URL}
	client, err := baton.Open(baton.Options{Dir: dir, Home: filepath.Join(dir, "history"), Getenv: func(name string) string { return variables[name] }})
	check(err)
	ctx := context.Background()

	check(client.RecordDecision(ctx, session.Memo{Role: "cto", Subject: "No new services this quarter"}))
	first, err := client.Consult(ctx, baton.Question{Role: "cto", Text: "Where should the job queue live?"})
	check(err)
	fmt.Println(first.Model, "says:", first.Response)

	_, err = client.Consult(ctx, baton.Question{Role: "ceo", Text: "Do you agree?", Session: first.SessionID})
	check(err)
	ended, err := client.EndConsultation(ctx, first.SessionID)
	check(err)
	for _, turn := range ended.Turns {
		fmt.Println(turn.Role, "was asked:", turn.Question)
	}
	// Output:
	// deepseek-coder:6.7b says: Keep the queue in Postgres.
	// cto was asked: Where should the job queue live?
	// ceo was asked: Do you agree?
}
