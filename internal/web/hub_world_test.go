package web_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/internal/transfer"
	"github.com/baton/baton/internal/web"
	"github.com/baton/baton/session"
)

const (
	shopName  = "example.com/team/shop"
	vaultName = "example.com/team/vault"
)

// testHub is a hub on loopback.
type testHub struct {
	*web.Hub
	t   testing.TB
	url string
	log *hubLog
}

type hubLog struct {
	mutex sync.Mutex
	lines bytes.Buffer
}

func (l *hubLog) Write(line []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.lines.Write(line)
}

func (l *hubLog) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.lines.String()
}

// startHub starts one on a database, or with no URL on SQLite.
func startHub(t testing.TB, databaseURL string, adjust ...func(*web.Hub)) *testHub {
	t.Helper()
	variables := map[string]string{"BATON_HOME": filepath.Join(t.TempDir(), "home"), "BATON_DATABASE_URL": databaseURL}
	h := &testHub{t: t, log: &hubLog{}}
	env, err := config.NewEnv(func(name string) string { return variables[name] })
	h.check(err)
	s, err := store.Open(t.Context(), env)
	h.check(err)
	t.Cleanup(func() { h.check(s.Close()) })
	h.Hub = &web.Hub{Team: team.Hub{Store: s}, Env: env, Log: slog.New(slog.NewJSONHandler(h.log, nil)), Limits: web.UsualLimits()}
	for _, change := range adjust {
		change(h.Hub)
	}
	server := httptest.NewServer(h.Handler())
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h *testHub) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *testHub) update(change func(*store.Tx) error) {
	h.t.Helper()
	h.check(h.Team.Store.Update(h.t.Context(), change))
}

func (h *testHub) grantOf(right session.Right, project string) session.Grant {
	h.t.Helper()
	grant, err := team.GrantOf(h.t.Context(), h.Team.Store.Reader, right, project)
	h.check(err)
	return grant
}

// admit adds a member with a right in some projects. A name that ends in "bot" is an agent's.
func (h *testHub) admit(name string, right session.Right, projects ...string) hubClient {
	h.t.Helper()
	m := session.Member{Name: name, Agent: strings.HasSuffix(name, "bot")}
	for _, project := range projects {
		m.Grants = append(m.Grants, h.grantOf(right, project))
	}
	var issued team.Issued
	h.update(func(tx *store.Tx) (err error) {
		issued, err = team.Add(h.t.Context(), tx, m, time.Now())
		return err
	})
	return hubClient{hub: h, token: issued.Token}
}

// export returns all that the store holds of a scope.
func (h *testHub) export(scope store.Scope) string {
	h.t.Helper()
	var out strings.Builder
	h.check(transfer.Export(h.t.Context(), h.Team.Store.Reader, scope, &out))
	return out.String()
}

// notes counts the stored checkpoints that have a text.
func (h *testHub) notes(text string) (n int) {
	for line := range strings.Lines(h.export(store.Everywhere())) {
		if gjson.Get(line, "event.text").Str == text {
			n++
		}
	}
	return n
}

type hubClient struct {
	hub     *testHub
	token   string
	headers [][2]string
}

func (c hubClient) with(header, value string) hubClient {
	c.headers = append([][2]string{{header, value}}, c.headers...)
	return c
}

func (c hubClient) at(hub *testHub) hubClient {
	c.hub = hub
	return c
}

type hubAnswer struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

func (c hubClient) request(method, target string, body io.Reader) hubAnswer {
	t := c.hub.t
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, c.hub.url+target, body)
	c.hub.check(err)
	r.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	for _, header := range c.headers {
		r.Header.Set(header[0], header[1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	c.hub.check(err)
	data, err := io.ReadAll(response.Body)
	c.hub.check(errors.Join(err, response.Body.Close()))
	return hubAnswer{t, response.StatusCode, response.Header, string(data)}
}

func (c hubClient) get(target string) hubAnswer {
	c.hub.t.Helper()
	return c.request(http.MethodGet, target, nil)
}

func (c hubClient) post(target, body string) hubAnswer {
	c.hub.t.Helper()
	return c.request(http.MethodPost, target, strings.NewReader(body))
}

func toolCall(name, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
}

// tool calls one, and returns an answer whose body is its text. That of a failure starts with "error: ".
func (c hubClient) tool(name, arguments string) hubAnswer {
	c.hub.t.Helper()
	a := c.post("/mcp", toolCall(name, arguments)).is(http.StatusOK)
	result := gjson.Get(a.body, "result")
	if a.body = result.Get("content.0.text").Str; result.Get("isError").Bool() {
		a.body = "error: " + a.body
	}
	return a
}

// say returns a line of the generic format.
func say(id, role, text string) string {
	line, _ := json.Marshal(struct {
		Session string `json:"session"`
		Role    string `json:"role"`
		Text    string `json:"text"`
		Time    string `json:"time"`
		Branch  string `json:"branch"`
	}{id, role, text, "2026-01-31T09:30:00Z", "kiln"})
	return string(line) + "\n"
}

func (a hubAnswer) is(status int) hubAnswer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("status %d, want %d: %s", a.status, status, a.body)
	}
	return a
}

func (a hubAnswer) has(phrases ...string) hubAnswer {
	a.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(a.body, phrase) {
			a.t.Errorf("%q is missing from:\n%s", phrase, a.body)
		}
	}
	return a
}

func (a hubAnswer) lacks(phrases ...string) hubAnswer {
	a.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(a.body, phrase) {
			a.t.Errorf("%q should not be in:\n%s", phrase, a.body)
		}
	}
	return a
}

func (a hubAnswer) field(path string) string { return gjson.Get(a.body, path).String() }
