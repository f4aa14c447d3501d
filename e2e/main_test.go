//go:build unix

// Package e2e_test runs the built program as its users and their agents do.
// The tests in clients_test.go drive the real clients; the rest need only Go and git.
package e2e_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/cli"
)

// bin is a folder with just baton and git in it.
var bin string

func TestMain(m *testing.M) {
	runtime.KeepAlive(cli.Main) // linked in, any change to the program outdates cached results
	dir, err := os.MkdirTemp("", "baton-e2e")
	if err == nil {
		bin = dir
		err = build()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir) // the system empties its temporary folder in the end
	os.Exit(code)
}

func build() error {
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", batonPath(), "../cmd/baton").CombinedOutput(); err != nil {
		return fmt.Errorf("build baton: %w\n%s", err, out)
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	if err := os.Symlink(git, filepath.Join(bin, "git")); err != nil {
		return err
	}
	return os.Chmod(bin, 0o755) // one test runs as another user
}

// lookAtSources ties go test's cache to the binary's sources. It knows only the files that a test
// looks at, and would otherwise repeat an old result for a new binary.
var lookAtSources = sync.OnceFunc(func() {
	for _, folder := range []string{"../cmd", "../internal", "../session"} {
		_ = filepath.WalkDir(folder, func(string, fs.DirEntry, error) error { return nil }) // it ignores every error
	}
})

func batonPath() string { return filepath.Join(bin, "baton") }

// text is something that baton printed. With -v, tests log each one for reading.
type text struct {
	t testing.TB
	s string
}

func (x text) has(phrases ...string) text {
	x.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(x.s, phrase) {
			x.t.Errorf("%q is missing from:\n%s", phrase, x.s)
		}
	}
	return x
}

func (x text) lacks(phrases ...string) text {
	x.t.Helper()
	for _, phrase := range phrases {
		if x.count(phrase) > 0 {
			x.t.Errorf("%q should not be in:\n%s", phrase, x.s)
		}
	}
	return x
}

func (x text) hasTimes(n int, phrase string) text {
	x.t.Helper()
	if got := x.count(phrase); got != n {
		x.t.Errorf("%q is there %d times, want %d:\n%s", phrase, got, n, x.s)
	}
	return x
}

// count takes a number only where it stands alone, and not where a hash, an id or a fraction of a second has its digits by chance.
func (x text) count(phrase string) (n int) {
	if strings.Trim(phrase, "0123456789") != "" {
		return strings.Count(x.s, phrase)
	}
	for _, token := range regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4})+|\d+\.\d+|[0-9a-f]+`).FindAllString(x.s, -1) {
		if token == phrase {
			n++
		}
	}
	return n
}

func TestANumberIsNotFoundInsideATimeOrAnId(t *testing.T) {
	text{t, `12:00:05.7731Z 05.104773112Z 3fa7731c 0a1b2c3d-7731-4000 /tmp/Test977315/ "the code:\n7731."`}.hasTimes(1, "7731")
}

func (x text) isEmpty() {
	x.t.Helper()
	if x.s != "" {
		x.t.Errorf("want silence, got:\n%s", x.s)
	}
}

// under returns what stands under a heading, which must be there.
func (x text) under(heading string) text {
	x.t.Helper()
	_, rest, _ := strings.Cut(x.has("## "+heading).s, "## "+heading)
	rest, _, _ = strings.Cut(rest, "\n## ")
	return text{x.t, rest}
}

// lead returns a handoff without the other sessions that it lists.
func (x text) lead() text {
	lead, _, _ := strings.Cut(x.s, "## Other Work Here")
	lead, _, _ = strings.Cut(lead, "## Recent Sessions")
	return text{x.t, lead}
}
