//go:build unix

package e2e_test

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/baton/baton/internal/worker"
)

// whileLocked fires a hook while a command has the worker's lock, and returns once all that it started is done.
func (c *chat) whileLocked(event string) {
	c.t.Helper()
	var gone func()
	c.check(worker.Locked(c.t.Context(), c.home, func() error {
		var exited func() int
		exited, gone = c.launch(c.hook(event, ""))
		exited()
		return nil
	}))
	gone()
}

func TestNotesAreKeptUpThoughACommandHadTheLock(t *testing.T) {
	w := newWorld(t)
	c := w.start().ask(retryTask).reads(10_000).edit("send.go")
	c.record("assistant", []object{{"type": "text", "text": retryDecision}}, nil)
	c.whileLocked("Stop")
	w.notes().has("exponential backoff")
}

func TestASessionIsCompressedThoughACommandHadTheLock(t *testing.T) {
	w, server := newWorld(t).withModel("ollama", "", retryWriteUp())
	w.start().ask(retryTask).edit("send.go").reply(retryDecision).whileLocked("SessionEnd")
	wantCalls(t, server, 1)
}

func TestACommandWithoutTheHooksModelStillQueuesTheSession(t *testing.T) {
	bare := newWorld(t)
	w, server := bare.withModel("ollama", "", retryWriteUp())
	c := w.start().ask(retryTask).edit("send.go").reply(retryDecision)
	// With a worker in line, the hook starts none, and the command takes its entry.
	release := w.holdTurn()
	c.end()
	bare.baton("log").has(retryTask)
	release()
	w.start()
	wantCalls(t, server, 1)
}

func TestASessionThatEndsDuringBatonCloseIsCompressedAfterIt(t *testing.T) {
	w, server := newWorld(t).withModel("ollama", "")
	first := w.past(1).work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.baton("import")
	second := w.start().ask(retryTask).edit("send.go").reply(retryDecision)
	asked, release := held(t, server, writeUp(map[string][]string{"rationale": {"Failed deliveries are parked.", modelRationale}}))
	exited, gone := w.launch(w.command("baton", "close", first.id))
	asked()
	second.end()
	release()
	exited()
	gone()
	wantCalls(t, server, 2)
}

func TestCtrlCAtAQuestionAnswersNo(t *testing.T) {
	w := newWorld(t)
	c := w.commitRetries()
	cmd := w.command("baton", "forget", c.id)
	var silent, question, asked *os.File
	cmd.Stdin, silent = w.pipe()
	defer silent.Close()
	question, asked = w.pipe()
	cmd.Stderr = asked
	exited, gone := w.launch(cmd)
	defer gone()
	w.check(asked.Close())
	said := bufio.NewReader(question)
	for heard := ""; !strings.HasSuffix(heard, "[y/N]"); {
		var err error
		heard, err = said.ReadString(']')
		w.check(err)
	}
	w.check(cmd.Process.Signal(os.Interrupt))
	if code := exited(); code != 1 {
		t.Errorf("exit %d, want 1", code)
	}
	w.baton("log").has(retryTask)
}

// holdTurn plays a worker that waits for the lock.
func (w *world) holdTurn() (release func()) {
	turn := flock.New(w.home.TurnLock())
	w.check(turn.Lock())
	return func() { w.check(turn.Close()) }
}
