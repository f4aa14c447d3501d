//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// browsing measures the two requests with which the page opens a session.
func (b *bench) browsing() {
	const short, long = 20, 20_000
	home, path := b.newHome(), filepath.Join(b.scratch, "sessions.jsonl")
	b.check(os.WriteFile(path, []byte(conversation("short", short)+conversation("long", long)), 0o600))
	if b.runIn(home, "import", path); b.err != nil {
		return
	}
	server := exec.Command(b.baton, "serve", "--addr", "127.0.0.1:0", "--json")
	server.Dir, server.Env, server.Stderr = b.scratch, []string{"HOME=" + b.scratch, "BATON_HOME=" + home}, os.Stderr
	stdout, err := server.StdoutPipe()
	if b.check(errors.Join(err, server.Start())); b.err != nil {
		return
	}
	defer func() { b.check(errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait())) }()
	var opened struct{ URL, Token string }
	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	b.check(errors.Join(err, json.Unmarshal(line, &opened)))
	origin, _, _ := strings.Cut(opened.URL, "#")

	opening := func(name string, at int) func() time.Duration {
		return func() time.Duration {
			began := time.Now()
			b.fetch(origin+"api/session?session="+name, opened.Token, `"objective"`)
			b.fetch(fmt.Sprintf("%sapi/events?session=%s&at=%d", origin, name, at), opened.Token, fmt.Sprintf("Step %d:", at))
			return time.Since(began)
		}
	}
	took := b.medians(101, opening("short", 1), opening("long", 1), opening("long", long/2), opening("long", long))
	for i, where := range []string{"its start", "a hit in the middle", "its end"} {
		b.ratio("opening 20,000 messages at "+where+", to opening 20", took[i+1], took[0], "2x")
	}
}

// conversation returns a session in the generic format, with a few hundred bytes a message.
func conversation(name string, messages int) string {
	var lines strings.Builder
	for n := 1; n <= messages; n++ {
		words := strings.Repeat(fmt.Sprintf(" Queue %x is drained before shard %d moves to its new host.", uint32(n)*2654435761, n%97), 2+n%7)
		fmt.Fprintf(&lines, `{"session":%q,"role":%q,"text":"Step %d:%s"}`+"\n", name, []string{"assistant", "user"}[n%2], n, words)
	}
	return lines.String()
}

func (b *bench) fetch(url, token, wanted string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if b.check(err); b.err != nil {
		return
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if b.check(err); err != nil {
		return
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	answer, err := io.ReadAll(response.Body)
	if b.check(err); !strings.Contains(string(answer), wanted) {
		b.check(fmt.Errorf("%s lacks %s: %.200s", url, wanted, answer))
	}
}
