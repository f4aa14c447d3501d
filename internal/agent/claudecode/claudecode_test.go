package claudecode_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/claudecode"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

func TestReader(t *testing.T) { agenttest.Run(t, claudecode.Agent{}) }

func FuzzReader(f *testing.F) { agenttest.Fuzz(f, claudecode.Agent{}) }

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := safefile.Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
	return filepath.Clean(path)
}

func TestLargeOutputIsReadFromBesideTheTranscriptOnly(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/s1/tool-results/big.txt", "all of it")
	elsewhere := filepath.ToSlash(write(t, dir+"/diary.txt", "not for baton"))
	for recorded, want := range map[string]string{"/moved/s1/tool-results/big.txt": "all of it", elsewhere: "preview"} {
		path := write(t, dir+"/s1.jsonl", `{"type":"user","uuid":"u1","message":{"content":[{"type":"tool_result","content":"preview"}]},`+
			`"toolUseResult":{"persistedOutputPath":"`+recorded+`"}}`)
		if got := agenttest.Read(t, claudecode.Agent{}, path).Events()[0].Text; got != want {
			t.Errorf("%s: got %q, want %q", recorded, got, want)
		}
	}
}

func TestTranscriptsAreFoundUnderTheConfigFolder(t *testing.T) {
	dir := t.TempDir()
	env := config.Env{Getenv: func(name string) string { return map[string]string{"CLAUDE_CONFIG_DIR": dir}[name] }}
	main := write(t, dir+"/projects/-w-my-kiln/s1.jsonl", "")
	subagent := write(t, dir+"/projects/-w-my-kiln/s1/subagents/workflows/w1/agent-a7.jsonl", "")
	write(t, dir+"/projects/-w-my-kiln/s1/subagents/calls.jsonl.record", "")
	write(t, dir+"/history.jsonl", "")
	host := claudecode.Agent{}
	if got := host.Transcripts(env); !slices.Equal(got, []string{subagent, main}) {
		t.Errorf("Transcripts = %q", got)
	}
	if got := host.Near(env, "/w/my.kiln", time.Now()); !slices.Equal(got, []string{main}) {
		t.Errorf("Near = %q", got)
	}
	if got := host.Subagents(main); !slices.Equal(got, []string{subagent}) {
		t.Errorf("Subagents = %q", got)
	}
}

func TestSessionsAreFoundInAFolderWithAnEmojiOrALongName(t *testing.T) {
	dir := t.TempDir()
	env := config.Env{Getenv: func(name string) string { return map[string]string{"CLAUDE_CONFIG_DIR": dir}[name] }}
	// The names are those that Claude Code 2.1.358 made.
	for folder, name := range map[string]string{
		"/tmp/kiln/é😀x":                         "-tmp-kiln----x",
		"/tmp/kiln/" + strings.Repeat("y", 200): "-tmp-kiln-" + strings.Repeat("y", 190) + "-ag6cy0",
	} {
		want := write(t, filepath.Join(dir, "projects", name, "s1.jsonl"), "")
		if got := (claudecode.Agent{}).Near(env, folder, time.Now()); !slices.Equal(got, []string{want}) {
			t.Errorf("Near(%s) = %q", folder, got)
		}
	}
}
