package baton_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/model/modeltest"
)

func open(t *testing.T, variables map[string]string) (*baton.Client, string) {
	t.Helper()
	home := t.TempDir()
	client, err := baton.Open(baton.Options{Dir: t.TempDir(), Home: home, Getenv: func(name string) string { return variables[name] }})
	if err != nil {
		t.Fatal(err)
	}
	return client, home
}

func found(t *testing.T, client *baton.Client, text string) []baton.Hit {
	t.Helper()
	hits, err := client.Search(t.Context(), baton.Query{Text: text, Limit: 100})
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

func TestSessionsAppendSideBySideAndARetryAddsNothing(t *testing.T) {
	client, _ := open(t, nil)
	var group errgroup.Group
	for n := range 16 {
		group.Go(func() error {
			return client.Session(fmt.Sprint("s", n/2)).Append(t.Context(), baton.Message{ID: "1", Role: baton.RoleTool, Text: "quokka"})
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if hits := found(t, client, "quokka"); len(hits) != 8 {
		t.Errorf("got %d hits: %v", len(hits), hits)
	}
}

func TestABadMessageStoresNoneAndSecretsAreRedacted(t *testing.T) {
	client, _ := open(t, nil)
	s, good := client.Session(""), baton.Message{Role: baton.RoleUser, Text: "The quokka's password=hunter2hunter2 is here."}
	if err := s.Append(t.Context(), good, baton.Message{Role: "narrator", Text: "x"}); err == nil || len(found(t, client, "quokka")) > 0 {
		t.Fatalf("got %v", err)
	}
	if err := s.Append(t.Context(), good); err != nil {
		t.Fatal(err)
	}
	text, err := client.Show(t.Context(), found(t, client, "quokka")[0].Ref)
	if err != nil || !strings.Contains(text, "quokka") || strings.Contains(text, "hunter2") {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestNothingIsStoredWhereBatonIsOff(t *testing.T) {
	client, home := open(t, map[string]string{"BATON_OFF": "1"})
	if err := client.Session("").Append(t.Context(), monday...); !errors.Is(err, baton.ErrOff) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(home, "baton.db")); err == nil {
		t.Error("there is a store")
	}
}

func TestOnlyACloseCallsTheModelAndItsFailureLosesNothing(t *testing.T) {
	server := modeltest.New(t, modeltest.Answer{Status: http.StatusNotFound})
	client, _ := open(t, server.Env("ollama/m"))
	s := client.Session("")
	if err := s.Append(t.Context(), monday...); err != nil || len(server.Requests()) > 0 {
		t.Fatalf("got %v, and %d requests", err, len(server.Requests()))
	}
	if err := s.Close(t.Context()); !errors.Is(err, baton.ErrModel) {
		t.Errorf("got %v", err)
	}
	if h, err := client.Handoff(t.Context(), ""); err != nil || !strings.Contains(h.Text, "fixed delay") || strings.Contains(h.Text, "still open") {
		t.Errorf("got %q, %v", h.Text, err)
	}
}
