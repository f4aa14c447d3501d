//go:build unix

package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const howToInstall = `BATON_TEST_CLIENTS is not set. To test with the real clients:
	npm install --ignore-scripts --prefix DIR @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
	export BATON_TEST_CLIENTS=DIR`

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
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	w.Link(filepath.Join(modules, "@anthropic-ai", "claude-code-"+platform, "claude"))
}
