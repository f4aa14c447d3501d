//go:build unix

package rig

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// browserPatience is there to report a hang, not to time anything.
const browserPatience = 2 * time.Minute

// devtools speaks Chromium's protocol over a pair of pipes: JSON, each message ended by a zero byte.
type devtools struct {
	t        testing.TB
	commands *os.File
	answers  chan gjson.Result
	sent     int
	// tab is the session that commands go to.
	tab string

	mutex  sync.Mutex
	events []gjson.Result
}

func findChromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "there is no chromium on the PATH"
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// startChromium starts one with a profile of its own. It can look up no name, and so reaches nothing but loopback.
func startChromium(t testing.TB) *devtools {
	t.Helper()
	program := findChromium(t)
	// A socket is made in here, whose path may not be as long as that of a test's folder.
	profile, dirErr := os.MkdirTemp("", "baton-browser")
	theirInput, commands, inErr := os.Pipe()
	output, theirOutput, outErr := os.Pipe()
	if err := errors.Join(dirErr, inErr, outErr); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--disable-extensions",
		"--password-store=basic", "--use-mock-keychain", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.Env, cmd.ExtraFiles = []string{"HOME=" + profile, "PATH=/usr/bin:/bin"}, []*os.File{theirInput, theirOutput}
	if err := errors.Join(cmd.Start(), theirInput.Close(), theirOutput.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		hung := time.AfterFunc(browserPatience, func() { _ = cmd.Process.Kill() })
		defer hung.Stop()
		_, _ = commands.Close(), cmd.Wait() // it exits when its pipe closes
		_ = os.RemoveAll(profile)           // a helper of its may still be writing there
	})
	d := &devtools{t: t, commands: commands, answers: make(chan gjson.Result, 1)}
	go d.listen(output)
	return d
}

func (d *devtools) listen(output *os.File) {
	defer output.Close()
	defer close(d.answers)
	for reader := bufio.NewReader(output); ; {
		text, err := reader.ReadString(0)
		if err != nil {
			return
		}
		if message := gjson.Parse(text[:len(text)-1]); message.Get("id").Exists() {
			d.answers <- message
		} else {
			d.mutex.Lock()
			d.events = append(d.events, message)
			d.mutex.Unlock()
		}
	}
}

type parameters = map[string]any

func (d *devtools) try(method string, params parameters) (gjson.Result, error) {
	d.sent++
	data, err := json.Marshal(struct {
		ID     int        `json:"id"`
		Tab    string     `json:"sessionId,omitempty"`
		Method string     `json:"method"`
		Params parameters `json:"params,omitempty"`
	}{d.sent, d.tab, method, params})
	if err == nil {
		_, err = d.commands.Write(append(data, 0))
	}
	if err != nil {
		return gjson.Result{}, err
	}
	select {
	case answer, alive := <-d.answers:
		if !alive {
			return answer, errors.New("the browser has exited")
		} else if refusal := answer.Get("error.message").Str + answer.Get("result.exceptionDetails.exception.description").Str; refusal != "" {
			return answer, errors.New(refusal)
		}
		return answer.Get("result"), nil
	case <-time.After(browserPatience):
		return gjson.Result{}, fmt.Errorf("no answer in %v", browserPatience)
	}
}

func (d *devtools) call(method string, params parameters) gjson.Result {
	d.t.Helper()
	result, err := d.try(method, params)
	if err != nil {
		d.t.Fatalf("%s %v: %v", method, params, err)
	}
	return result
}

// takeEvents returns those that have come since it was last called.
func (d *devtools) takeEvents() []gjson.Result {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	events := d.events
	d.events = nil
	return events
}
