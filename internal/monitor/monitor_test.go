package monitor

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

func TestAFailureToArchiveHoldsBackOnlyItsOwnTranscript(t *testing.T) {
	dir := t.TempDir()
	database, file := filepath.Join(dir, "work", "agent.sqlite"), filepath.Join(dir, "11.jsonl")
	failures := map[string]error{database: &livedb.Error{Path: database}, file: &fs.PathError{Op: "open", Path: file, Err: fs.ErrPermission}}
	for failed, failure := range failures {
		for _, transcript := range []string{database, file, filepath.Join(dir, "main", "agent.sqlite"), filepath.Join(dir, "1.jsonl")} {
			if got := concerns(failure, transcript); got != (transcript == failed) {
				t.Errorf("concerns(%q, %s) = %v", failure, transcript, got)
			}
		}
	}
}

func TestAMemberIsDescribedOnceAndByTheirUsualMessage(t *testing.T) {
	var p portrait
	group := session.Session{Chat: session.Chat{Type: session.GroupChat}}
	for _, e := range []session.Event{
		{Origin: session.FromPerson, Text: "Morning all"},
		{Origin: session.FromOwner, Text: strings.Repeat("log ", 5000)},
		{Origin: session.FromOwner, Text: "See above"},
	} {
		e.Kind, e.Sender, e.Author = session.Prompt, "1", "Alex"
		p.add(group, e, true)
	}
	if len(p.People) != 1 || p.nameOf("1") != "Alex (the owner)" || p.People[0].manner() != "mostly writes short messages" {
		t.Errorf("of %d people, the first is %s and %s", len(p.People), p.nameOf("1"), p.People[0].manner())
	}
}

func TestSomeoneIsUnprofiledHoweverTheirNameIsTyped(t *testing.T) {
	workspace := t.TempDir()
	load := func(entry string) (*rules, error) {
		if err := safefile.Write(configPath(workspace), []byte(`{"unprofiled": [`+entry+`]}`)); err != nil {
			t.Fatal(err)
		}
		return loadRules(workspace)
	}
	for entry, name := range map[string]string{
		`"Jose\u0301\u00a0 N\u00fa\u00f1ez"`: "JOSÉ Núñez",
		`"Mira \u2764"`:                      "\u200eMira \u2764\ufe0f",
		`+15551234567`:                       "+15551234567",
		`"+1 (555) 123-4567"`:                "15551234567",
		`-100123`:                            "-100123",
	} {
		if r, err := load(entry); err != nil || !r.unprofiled.has("", name) || r.unprofiled.has("", "Mira", "100123", "1555") {
			t.Errorf("%s gives %+v and %v, for %q", entry, r, err, name)
		}
	}
	if _, err := load("\"Jos\xe9\""); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("Latin-1 gives %v", err)
	}
}
