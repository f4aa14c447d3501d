//go:build !windows

package hooks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/safefile"
)

func TestTheHookRunsFromAnyPathAndIsSilentWithoutItsBinary(t *testing.T) {
	for _, name := range []string{"my tools", "o'neil", `"$HOME" \ ; *`, "`id` hook codex é"} {
		dir := filepath.Join(t.TempDir(), name)
		command := agent.Command{Binary: filepath.Join(dir, "baton"), Home: dir}
		s := newSettings(t, t.TempDir(), "{}")
		s.connect(command)
		found, problems := s.Inspect(command)
		if len(problems) > 0 {
			t.Fatalf("%s: %v", name, problems)
		}
		expect := func(want string) {
			shell := exec.Command("/bin/sh", "-c", found.Handlers[0].Command)
			shell.Env = []string{}
			if got, err := shell.CombinedOutput(); err != nil || string(got) != want {
				t.Errorf("%s: got %q and %v, want %q", name, got, err, want)
			}
		}
		expect("")
		// The script fails as a Go panic does, which would block the user's prompt.
		if err := safefile.WriteDurably(command.Binary, []byte("#!/bin/sh\nprintf '%s|' \"$@\"; echo panic >&2; exit 2\n"), os.ModePerm); err != nil {
			t.Fatal(err)
		}
		expect("hook|codex|--home|" + dir + "|")
		if got := s.disconnect(); got != "{}" {
			t.Errorf("%s: left %s", name, got)
		}
	}
}
