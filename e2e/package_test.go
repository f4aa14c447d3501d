//go:build linux && slow

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

// cloned returns a world with a clone of baton's last commit, made from a git URL, at "clone" beside its repository.
func cloned(t *testing.T) *world {
	w := newWorld(t)
	checkout, err := filepath.Abs("..")
	w.check(err)
	w.git("clone", "--quiet", "file://"+checkout, w.path("clone"))
	return w
}

// tool runs a program of the build machine's, which needs its Go caches, in the clone.
func (w *world) tool(variables []string, program string, args ...string) text {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), program, args...)
	cmd.Dir, cmd.Env = w.path("clone"), append(os.Environ(), variables...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return text{w.t, string(out)}
}

// doesItsJob runs an installed baton once the clone is gone.
func (w *world) doesItsJob(program string) {
	w.t.Helper()
	commit := strings.TrimSpace(w.in(w.path("clone")).git("rev-parse", "HEAD"))
	w.check(os.RemoveAll(w.path("clone")))
	installed := func(args ...string) text {
		cmd := w.command("baton", args...)
		cmd.Path = program
		return text{w.t, w.run(cmd)}
	}
	installed("version", "--json").has(commit).lacks("devel")
	installed("demo").has("## Decisions Made")
	w.write(w.path("home/.claude/settings.json"), "{}")
	w.write(w.path("chat.jsonl"), `{"session":"one","role":"user","text":"`+retryTask+`"}`+"\n"+`{"session":"one","role":"assistant","text":"`+retryDecision+`"}`+"\n")
	installed("init", "--yes")
	installed("import", w.path("chat.jsonl"))
	installed("handoff").has(retryTask)
	installed("search", "webhook").has("one")
	settings, err := os.ReadFile(w.path("home/.claude/settings.json"))
	w.check(err)
	text{w.t, string(settings)}.has(program)
}

func TestInstalledFromACloneItDoesItsJob(t *testing.T) {
	w := cloned(t)
	w.tool([]string{"GOBIN=" + w.path("bin"), "CGO_ENABLED=0", "GOFLAGS=-trimpath"}, "go", "install", "./cmd/baton")
	w.doesItsJob(w.path("bin/baton"))
}

func TestInstalledFromThePackageItDoesItsJob(t *testing.T) {
	goreleaser := rig.Installed(t, "goreleaser", "bin/goreleaser")
	w := cloned(t)
	w.tool(nil, goreleaser, "release", "--snapshot", "--clean")
	only := func(pattern string) string {
		found, _ := filepath.Glob(w.path("clone/dist/" + pattern))
		if len(found) != 1 {
			t.Fatalf("dist has %q for %s", found, pattern)
		}
		return found[0]
	}
	for _, arch := range []string{"amd64", "arm64"} {
		only("*_windows_" + arch + ".zip")
		only("*_" + arch + ".deb")
		for _, system := range []string{"linux", "darwin"} {
			w.tool(nil, "tar", "-tf", only("*_"+system+"_"+arch+".tar.gz")).has("man/baton.1", "completions/baton.zsh", "docs/install.md")
		}
	}

	// A root of its own has no git to satisfy the package's dependency.
	root := w.path("root")
	w.write(filepath.Join(root, "var/lib/dpkg/status"), "")
	w.check(os.Mkdir(filepath.Join(root, "var/lib/dpkg/updates"), 0o700))
	w.tool(nil, "dpkg", "--root="+root, "--log=/dev/null", "--force-depends", "--force-not-root", "--install", only("*_"+runtime.GOARCH+".deb"))
	share := filepath.Join(root, "usr/share")
	w.tool(nil, "zcat", filepath.Join(share, "man/man1/baton.1.gz")).has(".TH BATON 1", "baton handoff")
	w.tool(nil, "bash", "-c", `source "$0" && complete -p baton`, filepath.Join(share, "bash-completion/completions/baton")).has("__start_baton")
	w.doesItsJob(filepath.Join(root, "usr/bin/baton"))
}
