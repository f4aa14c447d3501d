package e2e_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// capped runs baton with 256 MB for its data, and checks its exit code. A program that runs out exits with 2.
func (w *world) capped(want int, stdin io.Reader, args ...string) text {
	w.t.Helper()
	var out strings.Builder
	cmd := exec.CommandContext(w.t.Context(), "/bin/sh", append([]string{"-c", `ulimit -d 262144 && exec "$@"`, "sh", batonPath()}, args...)...)
	// Each thread's stack counts towards the cap.
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = w.dir, w.with("GOMAXPROCS=2").env, stdin, &out, &out
	exited, gone := w.launch(cmd)
	defer gone()
	if code := exited(); code != want {
		w.t.Errorf("baton %.80q: exit %d, want %d\n%.600s", args, code, want, &out)
	}
	return text{w.t, out.String()}
}

// grow adds so many NULs to a file, which take no room on disk.
func (w *world) grow(path string, by int64) {
	w.t.Helper()
	info, err := os.Stat(path)
	w.check(err)
	w.check(os.Truncate(path, info.Size()+by))
}

type endless byte

func (e endless) Read(data []byte) (int, error) {
	for i := range data {
		data[i] = byte(e)
	}
	return len(data), nil
}

// flood is more of one byte than the cap has room for, between two texts.
func flood(before string, c byte, after string) io.Reader {
	return io.MultiReader(strings.NewReader(before), io.LimitReader(endless(c), 300<<20), strings.NewReader(after))
}

func TestUnderAMemoryCapAHugeLineCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	c := w.past(0)
	c.record("user", retryTask, nil)
	w.grow(c.transcript, 300<<20)
	c.record("assistant", "This ends the long line.", nil)
	c.record("user", parkTask, nil)
	w.capped(0, nil, "import", c.transcript).has("longer than 64 MB", "Imported 2 events")
	w.grow(c.transcript, 300<<20)
	w.capped(0, strings.NewReader(w.past(0).payload("SessionStart", "startup")), "hook", "claude-code")
}

func TestUnderAMemoryCapAHookExitsZeroOnAnyPayload(t *testing.T) {
	w := newWorld(t)
	const failed = `{"hook_event_name":"PostToolUseFailure","session_id":"s","tool_name":"Bash","error":"Error: no such kiln","tool_input":{"command":"`
	for _, payload := range []io.Reader{
		flood(`{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"`, 'a', `"}`),
		strings.NewReader(`{"a":` + strings.Repeat("[", 250_000) + "}"),
		strings.NewReader(failed + strings.Repeat("$(", 32_000) + `"}}`),
		strings.NewReader(failed + strings.Repeat("a|", 32_000) + `a"}}`),
	} {
		w.capped(0, payload, "hook", "claude-code")
	}
}

func TestUnderAMemoryCapTheServerRefusesAHugeRequestAndGoesOn(t *testing.T) {
	newWorld(t).capped(0, flood("", '[', "\n"+initialize+"\n"), "mcp").has("longer than 4194304 bytes", "serverInfo")
}

func TestAnEndlessRefOrNameIsCutShort(t *testing.T) {
	w := newWorld(t)
	w.tries(1, "", "show", strings.Repeat("@", 100_000)).has("a REF has at most")
	long := `{"role":"user","text":"Fire the kiln.","session":"` + strings.Repeat("s", 100_000)
	w.write("long.jsonl", long+`1"}`+"\n"+long+`2"}`+"\n")
	w.baton("import", "long.jsonl").has("2 sessions")
	if log := w.baton("log", "--json").has("left out the middle of 100001 bytes"); len(log.s) > 40_000 {
		t.Errorf("the log has %d bytes", len(log.s))
	}
}

func TestUnderAMemoryCapSettingsPastALimitAreNamedAndLeftAlone(t *testing.T) {
	w := newWorld(t)
	deep := `{"a":` + strings.Repeat("[", 5<<20)
	w.write(w.path("home/.claude/settings.json"), deep)
	w.write(w.path("home/.hermes/config.yaml"), "a: "+strings.Repeat("[", 100_000))
	w.write(w.path("home/.codex/config.toml"), "a = "+strings.Repeat("[", 100_000))
	w.write(w.path("home/.gemini/settings.json"), "{")
	w.grow(w.path("home/.gemini/settings.json"), 1<<30)
	w.capped(1, nil, "init", "--yes").has("nested more than 1000 levels", "max depth of 10000", "maximum of 10000 levels", "larger than 64 MB")
	if after, _ := os.ReadFile(w.path("home/.claude/settings.json")); string(after) != deep {
		t.Error("the settings were changed")
	}

	w.check(os.MkdirAll(string(w.home), 0o700))
	w.check(os.Symlink("/dev/zero", string(w.home)+"/config.toml"))
	w.capped(0, strings.NewReader(w.past(0).payload("SessionStart", "startup")), "hook", "claude-code").has("config.toml is not a regular file")
}
