//go:build unix

package e2e_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const tillRemote = "git@example.com:acme/till.git"

// teamHub is a hub's machine, and the process that serves there.
type teamHub struct {
	*world
	address string
	flags   []string
	process *exec.Cmd
}

// newTeam returns a world with a hub on SQLite, whose own folder is a clone of the shop.
func newTeam(t *testing.T) (*world, *teamHub) {
	t.Helper()
	w := newWorld(t)
	h := &teamHub{world: w.device("hub"), address: "127.0.0.1:0"}
	h.up()
	return w, h
}

// up starts the hub, at the address that it had before.
func (h *teamHub) up() {
	h.t.Helper()
	cmd := h.command("baton", append([]string{"serve", "--hub", "--json", "--addr", h.address}, h.flags...)...)
	log, err := os.OpenFile(h.path("hub.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	h.check(err)
	defer log.Close()
	stdout, err := cmd.StdoutPipe()
	h.check(err)
	cmd.Stderr = log
	h.check(cmd.Start())
	h.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	_, address, found := strings.Cut(gjson.Get(line, "url").Str, "://")
	if !found {
		h.t.Fatalf("the hub did not start:\n%s", h.fileText(h.path("hub.log")).s)
	}
	h.process, h.address = cmd, address
}

func (h *teamHub) kill() {
	h.t.Helper()
	h.check(h.process.Process.Kill())
	_ = h.process.Wait() // it was killed
}

func (h *teamHub) url() string { return "http://" + h.address }

// admit returns the token of a new member with some rights.
func (h *teamHub) admit(name string, rights ...string) string {
	h.t.Helper()
	return gjson.Get(h.run(h.command("baton", append([]string{"members", "add", name, "--json"}, rights...)...)), "token").Str
}

// teammate returns the laptop of a new member with a right in the shop, which has joined with some flags.
func (w *world) teammate(h *teamHub, name, right string, flags ...string) *world {
	w.t.Helper()
	laptop := w.device(name)
	laptop.tries(0, h.admit(name, "--"+right, shopRemote), append([]string{"join", h.url()}, flags...)...)
	return laptop
}

func (w *world) hubToken() string { return gjson.Get(w.fileText(w.home.Joined()).s, "token").Str }

// checkoutOf returns the world as seen from a new repository with another remote.
func (w *world) checkoutOf(remote string) *world {
	w.t.Helper()
	other := w.in(w.path("src/other"))
	other.git("init", "--initial-branch=main", "--template=")
	other.git("remote", "add", "origin", remote)
	other.commitByHand("NOTES.md", "Start "+remote)
	return other
}

// callHub makes one request, and returns its status and body. The status is 0 if there was no answer.
func callHub(t *testing.T, url, token, body string, headers ...string) (int, string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	headers = append(headers, "Authorization", "Bearer "+token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(answer)
}

// ask makes a request that must succeed.
func (h *teamHub) ask(token, path, body string) text {
	h.t.Helper()
	status, answer := callHub(h.t, h.url()+path, token, body)
	if status != http.StatusOK {
		h.t.Fatalf("%s: %d %s", path, status, answer)
	}
	return text{h.t, answer}
}

func hubToolCall(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}

// areQuiet checks that nothing goes round in circles among some devices.
func areQuiet(devices ...*world) {
	syncAll(devices...)
	for _, d := range devices {
		d.t.Helper()
		d.baton("sync").has("Sent 0 records and received 0.")
	}
}
