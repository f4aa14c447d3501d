//go:build unix

package e2e_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/store"
)

// TestTheCommandLineKeepsItsContract runs the scripts in testdata. Each starts in $WORK,
// with a HOME of its own and the history in $WORK/store.
func TestTheCommandLineKeepsItsContract(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("STORE_FORMAT", strconv.Itoa(store.Version))
			env.Vars = append(env.Vars, "PATH="+bin, "BATON="+batonPath(), "GIT_CONFIG_NOSYSTEM=1", "TZ=UTC",
				"HOME="+filepath.Join(env.WorkDir, "home"), "BATON_HOME="+filepath.Join(env.WorkDir, "store"))
			return os.MkdirAll(env.Getenv("HOME"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": jsonHas, "expand": expand},
	})
}

// exits CODE ARG... runs baton.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("baton", args[1:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = failure.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// json PATH=VALUE... checks that stdout is one JSON value, with these members.
func jsonHas(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.ReadFile("stdout")
	if !gjson.Valid(out) || strings.Contains(out, ": null") {
		ts.Fatalf("stdout is not JSON, or has a null")
	}
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		if got := gjson.Get(out, path); !got.Exists() || got.String() != want {
			ts.Fatalf("%s is %s, want %s", path, got.Raw, want)
		}
	}
}

// expand FILE... fills in variables, since a transcript names its folder in full.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	for _, file := range args {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o600))
	}
}
