//go:build unix

package e2e_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
	"github.com/baton/baton/internal/store/pgtest"
)

func TestMembersAreAdmittedChangedAndRevokedFromTheCommandLine(t *testing.T) {
	_, h := newTeam(t)
	h.baton("members", "--json").has(`"members": []`)
	token := h.admit("bot", "--agent", "--write", ".", "--read", tillRemote)
	h.baton("members").has("bot, an agent", "read    example.com/acme/till", "write   ").lacks(token)
	h.ask(token, "/mcp?project=shop", hubToolCall("checkpoint", `{"action":"decision","text":"Use clay."}`)).has("Recorded.")
	h.baton("search", "clay").has("Use clay.")

	h.tries(1, "", "members", "add", "Bot").has("already")
	h.tries(1, "", "members", "add", "a b").has("cannot be a member's name")
	h.tries(1, "", "members", "grant", "bot", "--review", "shop").has("only a person may review")
	h.tries(2, "", "members", "grant", "bot")
	h.tries(1, "", "members", "ungrant", "bot", "example.com/acme/other").has("no grant")
	h.with("CLAUDECODE=1").tries(1, "", "members", "add", "eve", "--review", "*").has("only a person")
	h.baton("members", "ungrant", "bot", "till").lacks("till")

	statusOf := func(token string) int {
		status, _ := callHub(t, h.url()+"/api/me", token, "")
		return status
	}
	next := gjson.Get(h.baton("members", "rotate", "bot", "--json").s, "token").Str
	if old, current := statusOf(token), statusOf(next); old != http.StatusUnauthorized || current != http.StatusOK {
		t.Errorf("the old token gets %d, and the new %d", old, current)
	}
	h.baton("members", "revoke", "bot").has("revoked on")
	if status := statusOf(next); status != http.StatusUnauthorized {
		t.Errorf("a revoked token gets %d", status)
	}
	h.kill()
	for path, content := range h.filesUnder(h.root) {
		if strings.Contains(content, token) || strings.Contains(content, next) {
			t.Errorf("%s has a token", path)
		}
	}
}

func TestMembersMoveWithAnExportOnlyOnRequest(t *testing.T) {
	w, old := newTeam(t)
	ada, rex := old.admit("ada", "--review", shopRemote), old.admit("rex", "--read", "*")
	old.baton("export").lacks(`"member"`)
	export := w.path("team.jsonl")
	w.write(export, old.baton("export", "--all").lacks(ada).s)

	h := &teamHub{world: w.device("new").with("BATON_DATABASE_URL=" + pgtest.Database(t)), address: "127.0.0.1:0"}
	h.tries(0, "", "import", export).has("not admitted", "--members")
	h.baton("members").has("no members")
	h.baton("import", "--members", export).has("Admitted ada, a person", "Admitted rex")
	h.baton("members", "revoke", "rex")
	h.baton("import", "--members", export).lacks("Admitted")
	h.up()
	h.ask(ada, "/api/me", "").has(`"name":"ada"`, `"right":"review"`)
	if status, _ := callHub(t, h.url()+"/api/me", rex, ""); status != http.StatusUnauthorized {
		t.Errorf("an old export has undone a revocation: status %d", status)
	}
}

func TestHubsKeepNothingOfTheirOwnAndOutlastTheirDatabase(t *testing.T) {
	w := newWorld(t)
	server := pgtest.Start(t)
	database := "BATON_DATABASE_URL=" + server.Database(t)
	operator := &teamHub{world: w.device("operator").with(database)}
	token := operator.admit("bot", "--agent", "--write", shopRemote)
	first, second := &teamHub{world: w.device("first").with(database), address: "127.0.0.1:0"}, &teamHub{world: w.device("second").with(database), address: "127.0.0.1:0"}
	// Neither a hub's settings nor the checkout that it runs in may count.
	second.write(string(second.home)+"/config.toml", "exclude = ['/']\n[search]\nwindow = 1\n")
	second.git("switch", "--create", "quillfeather")
	first.up()
	second.up()

	events := fmt.Sprintf(`{"session":"42","role":"user","text":"Cap the kiln.","cwd":%q,"time":"2026-01-31T09:30:00Z"}
{"session":"42","role":"tool","tool":{"name":"edit","edited":["README.md"]}}
{"session":"42","role":"assistant","text":"It stops at 1200 degrees."}`, second.dir)
	second.ask(token, "/api/events", events).has(`"events":4`)
	for _, call := range [][2]string{
		{"handoff", `{}`}, {"handoff", `{"view":"wip"}`}, {"handoff", `{"why":"README.md:1"}`}, {"search", `{"query":"kiln"}`}, {"show", `{"ref":"42"}`},
	} {
		if a, b := first.ask(token, "/mcp", hubToolCall(call[0], call[1])), second.ask(token, "/mcp", hubToolCall(call[0], call[1])); a.s != b.lacks("quillfeather", "isError").s {
			t.Errorf("the hubs disagree:\n%s\n%s", a.s, b.s)
		}
	}
	if files := first.filesUnder(string(first.home)); len(files) > 0 {
		t.Errorf("a hub has kept %d files", len(files))
	}

	server.Kill(t)
	decision := hubToolCall("checkpoint", `{"action":"decision","text":"Use clay."}`)
	for path, body := range map[string]string{"/healthz": "", "/api/me": "", "/mcp": decision} {
		if status, answer := callHub(t, first.url()+path, token, body); status != http.StatusServiceUnavailable || strings.Contains(answer, "127.0.0.1") {
			t.Errorf("%s without a database: %d %s", path, status, answer)
		}
	}
	response, err := http.Get(first.url() + "/healthz")
	if w.check(err); response.Body.Close() != nil || response.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	server.Resume(t)
	first.ask("", "/healthz", "").has("ok")
	second.ask(token, "/mcp", decision).has("Recorded.")

	log := first.fileText(first.path("hub.log")).has(`"status":503`).lacks(token, pgtest.Password, "kiln", "clay")
	for line := range strings.Lines(log.s) {
		if !json.Valid([]byte(line)) {
			t.Errorf("this is not JSON: %s", line)
		}
	}
}

func TestAHubFinishesWhatIsUnderWayWhenToldToStop(t *testing.T) {
	w, h := newTeam(t)
	body := hubToolCall("checkpoint", `{"action":"decision","text":"Use clay."}`)
	connection, err := net.Dial("tcp", h.address)
	w.check(err)
	defer connection.Close()
	w.check(connection.SetDeadline(time.Now().Add(patience)))
	_, err = fmt.Fprintf(connection, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n",
		h.admit("bot", "--agent", "--write", shopRemote), len(body))
	w.check(err)
	answers := bufio.NewReader(connection)
	_, err = http.ReadResponse(answers, nil) // the request is under way once its body is asked for
	w.check(err)

	w.check(h.process.Process.Signal(syscall.SIGTERM))
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if status, _ := callHub(t, h.url()+"/healthz", "", ""); status == 0 {
			break
		}
	}
	_, err = io.WriteString(connection, body)
	w.check(err)
	response, err := http.ReadResponse(answers, nil)
	w.check(err)
	answer, err := io.ReadAll(response.Body)
	w.check(err)
	text{t, string(answer)}.has("Recorded.")
	w.check(h.process.Wait())
	h.baton("search", "clay").has("Use clay.")
}

func TestAHubRefusesToServeANetworkWithoutTLS(t *testing.T) {
	w := newWorld(t)
	// No machine has this address, so nothing would listen there even if the check were gone.
	w.tries(2, "", "serve", "--hub", "--addr", "192.0.2.1:0").has("needs TLS", "--behind-proxy")
	w.tries(2, "", "serve", "--hub", "--tls-cert", "hub.pem").has("go together")
	w.tries(1, "", "serve", "--hub", "--tls-cert", "hub.pem", "--tls-key", "hub.key").has("hub.pem")
	w.tries(2, "", "serve", "--hub", "--max-rate", "0").has("at least 1")
	w.tries(2, "", "serve", "--behind-proxy").has("--hub")
}

func TestRealClientsWithNoBatonHandOverThroughAHub(t *testing.T) {
	container := rig.New(t)
	_, h := newTeam(t)
	url := h.url() + "/mcp?project=shop"
	container.Run("claude", "mcp", "add", "--transport", "http", "baton", url, "--header", "Authorization: Bearer "+h.admit("builder", "--agent", "--write", shopRemote))
	container.Setenv("BATON_TOKEN", h.admit("tester", "--agent", "--write", shopRemote))
	container.Run("codex", "mcp", "add", "baton", "--url", url, "--bearer-token-env-var", "BATON_TOKEN")
	if _, err := os.Stat(container.Bin + "/baton"); err == nil {
		t.Fatal("the clients have a baton of their own")
	}

	container.Claude().AllowServer("baton")
	container.Claude().Run("Cap the kiln.",
		rig.MCP("baton", "checkpoint", `{"action":"start","text":"Cap the kiln","branch":"kiln"}`),
		rig.MCP("baton", "checkpoint", `{"action":"close","text":"It stops at quillfeather degrees.","next":"Test the cap"}`), rig.Say("Done."))
	turn := container.Codex().Run("Go on.",
		rig.MCP("baton", "handoff", `{}`), rig.MCP("baton", "remember", `{"text":"Always fire on Fridays."}`), rig.Say("Done."))
	text{t, turn.LastRequest().Text}.has("quillfeather degrees", "builder", "Proposed as")
	h.baton("review", "--json").has(`"author": "tester"`)
	h.baton("log").hasTimes(1, "Cap the kiln")
}
