//go:build unix

package project

import (
	"context"
	"os/exec"
	"testing"
	"time"
)

func TestAnAnswerIsReadToItsEndHoweverLongAfterTheExit(t *testing.T) {
	out, err := output(t.Context(), exec.CommandContext(t.Context(), "sh", "-c", "echo early; (sleep 0.1; echo late) &"))
	if string(out) != "early\nlate\n" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAChildThatHoldsThePipeDoesNotOutlastTheDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	// The child writes until the pipe is closed.
	if _, err := output(ctx, exec.CommandContext(ctx, "sh", "-c", "while echo more; do sleep 0.01; done &")); err == nil {
		t.Error("half an answer passed for a whole one")
	}
}
