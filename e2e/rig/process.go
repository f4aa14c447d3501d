//go:build unix

package rig

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/tidwall/gjson"
)

// A process is a running client that takes and prints one JSON value a line.
type process struct {
	w      *World
	cmd    *exec.Cmd
	cancel context.CancelFunc
	stdin  io.WriteCloser
	stdout *json.Decoder
	stderr string // the file that collects it
}

func (w *World) start(program string, args ...string) *process {
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	cmd := w.Command(ctx, program, args...)
	stdin, err := cmd.StdinPipe()
	w.check(err)
	stdout, err := cmd.StdoutPipe()
	w.check(err)
	stderr, err := os.CreateTemp(w.root, "stderr-")
	w.check(err)
	defer stderr.Close()
	cmd.Stderr = stderr
	w.check(cmd.Start())

	p := &process{w: w, cmd: cmd, cancel: cancel, stdin: stdin, stdout: json.NewDecoder(stdout), stderr: stderr.Name()}
	w.t.Cleanup(p.kill)
	return p
}

func (p *process) send(line string) {
	p.w.t.Helper()
	if _, err := io.WriteString(p.stdin, line+"\n"); err != nil {
		p.fail(err)
	}
}

// next returns the next value that the client prints.
func (p *process) next() gjson.Result {
	p.w.t.Helper()
	defer time.AfterFunc(patience, p.cancel).Stop()
	var value json.RawMessage
	if err := p.stdout.Decode(&value); err != nil {
		p.fail(err)
	}
	return gjson.ParseBytes(value)
}

// close ends the input, which both clients take as the request to exit.
func (p *process) close() {
	p.w.t.Helper()
	defer time.AfterFunc(patience, p.cancel).Stop()
	p.w.check(p.stdin.Close())
	// An exit code only repeats how the last turn ended; a signal is a fault.
	if err := p.cmd.Wait(); err != nil && !p.cmd.ProcessState.Exited() {
		p.fail(err)
	}
}

// kill sends SIGKILL to the client's process group, unless it has been reaped.
func (p *process) kill() {
	p.cancel()
	_ = p.cmd.Wait() // reports our own signal, or an earlier Wait
}

func (p *process) fail(err error) {
	p.w.t.Helper()
	p.w.t.Fatalf("%s exited or hung: %v\n%s", p.cmd, err, p.w.ReadFile(p.stderr))
}

// quote returns s as a JSON string, which JavaScript and TOML also accept.
func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}
