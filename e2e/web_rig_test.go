//go:build unix

package e2e_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

// site is a running baton serve.
type site struct {
	*world
	url, origin, token string
}

// openSite starts a command that serves. At the end of the test it is told to stop, and must do so cleanly.
func (w *world) openSite(args ...string) *site {
	w.t.Helper()
	cmd := w.command("baton", append(args, "--json")...)
	cmd.Cancel = nil // it outlasts the test's browser
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	w.check(err)
	w.check(cmd.Start())
	w.t.Cleanup(func() {
		if _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait(); !cmd.ProcessState.Success() {
			w.t.Errorf("serve ended with %v:\n%s", cmd.ProcessState, &stderr)
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	w.check(err)
	s := &site{world: w, url: gjson.Get(line, "url").Str}
	s.origin, s.token, _ = strings.Cut(s.url, "#token=")
	s.origin = strings.TrimSuffix(s.origin, "/")
	return s
}

func (w *world) site() *site {
	w.t.Helper()
	return w.openSite("serve", "--addr", "127.0.0.1:0")
}

func (s *site) browse() *rig.Browser {
	s.t.Helper()
	return rig.NewBrowser(s.t, s.origin).Open(s.url)
}

// request sends the token, unless headers, which are names and values in turn, say otherwise.
func (s *site) request(method, path, body string, headers ...string) (*http.Response, string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.origin+path, strings.NewReader(body))
	s.check(err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer func() { _ = response.Body.Close() }() // it was only read
	answer, err := io.ReadAll(response.Body)
	s.check(err)
	return response, string(answer)
}

func (s *site) expect(status int, method, path, body string, headers ...string) gjson.Result {
	s.t.Helper()
	response, answer := s.request(method, path, body, headers...)
	if response.StatusCode != status || !gjson.Valid(answer) || status != http.StatusOK && gjson.Get(answer, "error").Str == "" {
		s.t.Fatalf("%s %.100s %q: status %d, want %d:\n%.1000s", method, path, headers, response.StatusCode, status, answer)
	}
	return gjson.Parse(answer)
}

func (s *site) get(route string, args ...any) gjson.Result {
	s.t.Helper()
	return s.expect(http.StatusOK, http.MethodGet, "/api/"+fmt.Sprintf(route, args...), "")
}

func (s *site) post(route string, form object) gjson.Result {
	s.t.Helper()
	body, err := json.Marshal(form)
	s.check(err)
	return s.expect(http.StatusOK, http.MethodPost, "/api/"+route, string(body))
}

// line returns the item of the handoff that has some words.
func (s *site) line(words string) gjson.Result {
	s.t.Helper()
	handoff := s.get("handoff")
	for _, item := range handoff.Get("passages.#.items|@flatten").Array() {
		if strings.Contains(item.Get("text").Str, words) {
			return item
		}
	}
	s.t.Fatalf("no line has %q:\n%s", words, handoff.Get("text").Str)
	return handoff
}

// correct strikes the line that has some words, or with a text rewords it, and returns the id of the correction.
func (s *site) correct(words, text string) string {
	s.t.Helper()
	line := s.line(words)
	return s.post("correct", object{"agent": line.Get("from.agent").Str, "session": line.Get("from.session").Str, "line": line.Get("id").Str, "text": text}).Get("id").Str
}

const retryQuestion = "Open question: should a `Retry-After` header override the backoff?"

// retriedEarlier has the retry task done so long ago that its age reads the same throughout a test.
func (w *world) retriedEarlier() *chat {
	w.t.Helper()
	w.git("switch", "--create", "retries")
	c := w.past(3*time.Hour+10*time.Minute).ask(retryTask).
		call("Edit", object{"file_path": w.abs("send.go"), "old_string": "return post(hook)", "new_string": "return retry(post, hook)"}).result("The file has been updated.").
		call("Bash", object{"command": "go test ./webhook"}).result("ok, and the flamingo case passes").
		reply("Deliveries now retry.\n\n" + retryDecision + "\n\n" + retryQuestion)
	w.baton("import")
	return c
}

// importLong stores a session called "long", whose Nth message says "message N".
func (w *world) importLong(messages int) {
	w.t.Helper()
	var lines strings.Builder
	for n := 1; n <= messages; n++ {
		fmt.Fprintf(&lines, `{"session":"long","role":%q,"text":"This is message %d, marked m%[2]dx."}`+"\n", []string{"assistant", "user"}[n%2], n)
	}
	w.write(w.path("long.jsonl"), lines.String())
	w.baton("import", w.path("long.jsonl"))
}
