//go:build unix

package rig_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

const (
	marker     = "MARKER-FROM-HOOK"
	markerHook = `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo ` + marker + `"}]}]}}`
)

func TestRigDrivesEachClient(t *testing.T) {
	for name, pick := range map[string]func(*rig.World) rig.Client{
		"claude": (*rig.World).Claude,
		"codex":  (*rig.World).Codex,
	} {
		t.Run(name, func(t *testing.T) {
			w := rig.New(t)
			client := pick(w)

			first := client.Run("Write the note.",
				rig.Write("note.txt", "one\ntwo\n"), rig.Shell(`echo "$PATH" >path.txt`), rig.Say("Written."))
			if first.Reply != "Written." {
				t.Errorf("reply = %q", first.Reply)
			}
			if got := w.ReadFile("note.txt"); got != "one\ntwo\n" {
				t.Errorf("the edit tool wrote %q", got)
			}
			for dir := range strings.SplitSeq(strings.TrimSpace(w.ReadFile("path.txt")), ":") {
				if dir == "/usr/bin" {
					t.Error("the host's PATH reached the model's shell")
				}
			}
			modelLacks(t, first, marker)

			w.WriteFile(client.HooksFile(), markerHook)
			client.TrustHooks()
			resumed := client.Resume(first.SessionID, "Once more.", rig.UsageLimit())
			modelKnows(t, resumed, marker, "Write the note.", "Once more.")
			if resumed.SessionID != first.SessionID || resumed.Failure == "" {
				t.Errorf("resuming %s into a limit gave session %s, failure %q", first.SessionID, resumed.SessionID, resumed.Failure)
			}

			session := client.Open()
			limited := session.Prompt("Start afresh.", rig.UsageLimit())
			modelKnows(t, limited, marker)
			modelLacks(t, limited, "Write the note.")
			if limited.Failure == "" {
				t.Error("the usage limit did not fail the turn")
			}
			lifted := session.Prompt("Try again.", rig.Shell("echo $((6 * 7))nd"), rig.Say("Back."))
			modelKnows(t, lifted, "Start afresh.", "Try again.")
			if lifted.Reply != "Back." {
				t.Errorf("reply after the limit = %q", lifted.Reply)
			}
			modelKnows(t, session.Prompt("What was the output?"), "42nd")

			session.Compact("THE-SUMMARY")
			killed := session.KillDuringSlowJob("Run the job.", rig.Shell(rig.SlowJob))
			modelKnows(t, killed, "THE-SUMMARY")
			modelLacks(t, killed, "42nd")

			revived := client.Resume(killed.SessionID, "Where were we?")
			modelKnows(t, revived, "Run the job.")
			if !strings.Contains(revived.FirstRequest().Body, rig.SlowJob) {
				t.Error("the client was killed before it recorded the command")
			}
		})
	}
}

func modelKnows(t *testing.T, turn rig.Turn, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(turn.FirstRequest().Text, phrase) {
			t.Errorf("the turn's first request lacks %q", phrase)
		}
	}
}

func modelLacks(t *testing.T, turn rig.Turn, phrase string) {
	t.Helper()
	if strings.Contains(turn.FirstRequest().Text, phrase) {
		t.Errorf("the turn's first request holds %q", phrase)
	}
}
