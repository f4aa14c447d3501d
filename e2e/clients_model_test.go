//go:build unix

package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

func TestAnAgentAsSummariserFiresNoHookAndLeavesNoTranscript(t *testing.T) {
	t.Parallel()
	answer := retryWriteUp().Text
	// Claude Code checks the answer against the schema.
	answer = strings.Replace(answer, "{", `{"dead_ends":[],"in_progress":[],"questions":[],"preferences":[],"reversed":[],`, 1)
	for i, step := range []rig.Step{rig.Call("StructuredOutput", answer), rig.Say(answer)} {
		t.Run([]string{"claude", "codex"}[i], func(t *testing.T) {
			w := connected(t)
			client, fired := w.Clients()[i], filepath.Join(w.Home, "fired")
			// A hook of the user's own shows whether any fire, since baton's would keep quiet.
			w.WriteFile(client.HooksFile(), strings.Replace(w.ReadFile(client.HooksFile()), `"SessionStart": [`,
				`"SessionStart": [{"hooks": [{"type": "command", "command": "touch '`+fired+`'"}]},`, 1))
			client.TrustHooks()
			id := client.Run(retryTask, rig.Write("send.go", "package send\n"), rig.Say(retryDecision)).SessionID
			if err := os.Remove(fired); err != nil {
				t.Fatalf("the hook does not fire in an ordinary session: %v", err)
			}
			transcripts := func() (paths []string) {
				_ = filepath.WalkDir(filepath.Dir(client.HooksFile()), func(path string, _ fs.DirEntry, _ error) error {
					if strings.HasSuffix(path, ".jsonl") {
						paths = append(paths, path)
					}
					return nil
				})
				return paths
			}
			before := transcripts()

			w.Setenv("BATON_MODEL", client.Name())
			w.Setenv("CLAUDECODE", "1") // as in a hook
			requests := w.Answering(func() { text{t, w.Run("baton", "close", id)}.has(modelOutcome, modelDecision) }, step)
			text{t, requests[0].Body}.has(retryTask).lacks("<baton>", "mcp__baton", `"Bash"`, "exec_command(args")
			if _, err := os.Stat(fired); err == nil || len(before) == 0 || !slices.Equal(before, transcripts()) {
				t.Errorf("a hook fired (%v), or %q became %q", err == nil, before, transcripts())
			}
			w.Setenv("CLAUDECODE", "")
			w.Run("baton", "import")
			text{t, w.Run("baton", "export", "--all")}.has(retryTask).lacks("<transcript>", "You write the handoff")
			text{t, w.Run("baton", "stats")}.has(client.Name() + "  ")

			w.Answering(func() {
				text{t, w.Try("baton", "close", "--anew", id).Stderr}.has("rate-limited", "snapshot stands")
			}, rig.UsageLimit())
		})
	}
}
