//go:build unix

package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const howToInstall = `BATON_TEST_CLIENTS is not set. To test with the real clients:
	export BATON_TEST_CLIENTS=$(.ci/clients install quick)`

// hostPrograms is all that a World borrows from the host's PATH, so an agent
// or a baton installed there is never found by mistake.
const hostPrograms = `node git sh bash env awk basename cat chmod cp cut date dirname
	find grep head id ln ls mkdir mktemp mv rm sed sleep sort tail tee touch tr uname wc`

// clientPrefix returns the npm prefix that holds the clients, or ends the test.
func clientPrefix(t testing.TB) string {
	t.Helper()
	prefix := os.Getenv("BATON_TEST_CLIENTS")
	switch {
	case prefix == "" && os.Getenv("CI") != "":
		t.Fatal(howToInstall)
	case prefix == "":
		t.Skip(howToInstall)
	case !filepath.IsAbs(prefix):
		t.Fatalf("BATON_TEST_CLIENTS is %q: give an absolute path, as each package is tested in its own folder", prefix)
	}
	return prefix
}

// Installed returns a path in the folder into which .ci/clients installs a program.
// The path may have wildcards. Without it the test skips, or fails if CI is set.
func Installed(t testing.TB, name, path string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(clientPrefix(t), name, path))
	if len(found) == 0 {
		end := t.Skipf
		if os.Getenv("CI") != "" {
			end = t.Fatalf
		}
		end("%s is not installed; run: .ci/clients install %[1]s", name)
	}
	return found[0]
}

// LinkScript puts a script on the World's PATH as program, to be run by the newer Node.js of .ci/clients.
func (w *World) LinkScript(program, script string) {
	w.t.Helper()
	w.writeProgram(program, fmt.Sprintf("exec '%s' '%s' \"$@\"\n", Installed(w.t, "node", "node_modules/node-*/bin/node"), script))
}

func (w *World) writeProgram(name, script string) {
	w.t.Helper()
	path := filepath.Join(w.Bin, name)
	w.WriteFile(path, "#!/bin/sh\n"+script)
	w.check(os.Chmod(path, 0o700))
}

// platform is how npm packages spell this system.
func platform() string {
	return runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
}

// Link puts the program at path on the World's PATH, under its base name.
func (w *World) Link(path string) {
	w.t.Helper()
	_, err := os.Stat(path)
	w.check(err)
	w.check(os.Symlink(path, filepath.Join(w.Bin, filepath.Base(path))))
}

func (w *World) linkPrograms(prefix string) {
	w.t.Helper()
	for name := range strings.FieldsSeq(hostPrograms) {
		path, err := exec.LookPath(name)
		w.check(err)
		w.Link(path)
	}
	modules := filepath.Join(prefix, "node_modules")
	w.Link(filepath.Join(modules, ".bin", "codex"))
	// With --ignore-scripts, .bin/claude is a placeholder for the native binary.
	w.Link(filepath.Join(modules, "@anthropic-ai", "claude-code-"+platform(), "claude"))
}
