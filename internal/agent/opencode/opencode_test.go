package opencode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/agent/opencode"
	"github.com/baton/baton/internal/config"
)

func TestReader(t *testing.T) { agenttest.RunDatabases(t, opencode.Agent{}, "opencode/opencode.db") }

func FuzzDatabase(f *testing.F) { agenttest.FuzzDatabases(f, opencode.Agent{}, "opencode/opencode.db") }

func FuzzDocument(f *testing.F) {
	const info = `{"info":{"id":"ses_1","projectID":"p","directory":"/w","time":{"created":1772442000000}},"messages":`
	agenttest.FuzzDocuments(f, opencode.Agent{}, "export.json",
		info+`[{"info":{"id":"m1","role":"user","time":{"created":1772442000000}},"parts":[{"id":"p1","type":"text","text":"Fix it"}]},
		{"info":{"id":"m2","role":"assistant"},"parts":[{"id":"p2","type":"tool","tool":"bash","callID":"c","state":{"status":"completed","input":{"command":"ls"},"output":"a"}}]}]}`,
		info+`[{"id":"m1","type":"user","text":"Fix it"},{"id":"m2","type":"assistant","content":[{"type":"text","text":"Done."}]}]}`)
}

func database(t *testing.T, fixture string) string {
	script, err := os.ReadFile("testdata/" + fixture)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "opencode.db")
	agenttest.Database(t, path, string(script))
	return path
}

func TestOnlyAnUndoTakesAnythingOutOfTheHistory(t *testing.T) {
	const reply = "It peaks at 950."
	for name, c := range map[string]struct{ change, has, lacks string }{
		"a deleted session":   {"DELETE FROM message; DELETE FROM part", reply, ""},
		"pruned first turns":  {"DELETE FROM message WHERE id < 'msg_a07'", reply, ""},
		"a damaged last turn": {"UPDATE message SET data = '{' WHERE id IN ('msg_a13', 'msg_a14')", "429 rate limit", ""},
		"an edited prompt":    {`UPDATE part SET data = '{"type":"text","text":"Mend it."}' WHERE id = 'prt_a010'`, "Mend it.", `"firing`},
		"a redo":              {"UPDATE session SET revert = NULL", "Delete it all.", ""},
		"a longer undo":       {`UPDATE session SET revert = '{"messageID":"msg_a13"}'`, reply, "Go on."},
	} {
		path, h := database(t, "version1.sql"), &agenttest.History{}
		h.Read(t, opencode.Agent{}, path)
		agenttest.Database(t, path, c.change)
		h.Read(t, opencode.Agent{}, path)
		if got := h.String(); strings.Count(got, c.has) != 1 || c.lacks != "" && strings.Contains(got, c.lacks) {
			t.Errorf("%s: want %q once, and no %q:\n%s", name, c.has, c.lacks, got)
		}
	}
}

func TestAHookReadsOnlyTheEndOfALongSession(t *testing.T) {
	const turns = `WITH RECURSIVE n(i, at) AS (SELECT %d, 1790000100000 + %[1]d UNION SELECT i + 1, at + 1 FROM n WHERE i < %d) `
	for fixture, c := range map[string]struct{ insert, sessions, table, spoil string }{
		"version1.sql": {
			turns + `INSERT INTO message SELECT 'msg_z' || i, 'ses_a', at, at, json_object('role', 'user', 'time', json_object('created', at)) FROM n;
				INSERT OR IGNORE INTO part SELECT id, id, 'ses_a', time_updated, json_object('type', 'text', 'text', 'Say ' || id) FROM message WHERE id > 'msg_z'`,
			"session", "message", "UPDATE part SET data = '{' WHERE id = 'msg_z5'",
		},
		"version2.sql": {
			turns + `INSERT INTO session_message SELECT 'msg_z' || i, 'ses_a', 'user', 100 + i, at, json_object('text', 'Say msg_z' || i, 'time', json_object('created', at)) FROM n`,
			"session_v2", "session_message", "UPDATE session_message SET data = '{' WHERE id = 'msg_z5'",
		},
	} {
		// A hook must tell what the worker will store.
		path, hook, worker := database(t, fixture), &agenttest.History{}, &agenttest.History{}
		after := func(change string) {
			t.Helper()
			agenttest.Database(t, path, change)
			hook.Read(t, opencode.Agent{}, path)
			if worker.Read(t, opencode.Agent{}, path); hook.String() != worker.String() {
				t.Fatalf("%s, after %s:\n%s", fixture, change, hook)
			}
			hook.Cursor = livedb.Since(worker.Cursor, time.Unix(1, 0))
		}
		after("UPDATE " + c.sessions + " SET revert = NULL;" + fmt.Sprintf(c.insert, 1, 200))
		after(fmt.Sprintf(c.insert, 201, 203))
		after("DELETE FROM " + c.table + " WHERE id IN ('msg_z202', 'msg_z203');" + fmt.Sprintf(c.insert, 204, 204))

		agenttest.Database(t, path, c.spoil+";"+fmt.Sprintf(c.insert, 205, 205))
		r := &agenttest.Reading{}
		if err := (opencode.Agent{}).Read(t.Context(), path, hook.Cursor, r.Add); err != nil || r.Skipped > 0 || !strings.Contains(r.String(), "Say msg_z205") {
			t.Errorf("%s: got %v, and %d damaged rows were looked at:\n%.900s", fixture, err, r.Skipped, r)
		}
	}
}

func TestDamagedAndUnknownRowsAreCounted(t *testing.T) {
	path := database(t, "version2.sql")
	agenttest.Database(t, path, `UPDATE session_message SET type = 'dream' WHERE id = 'msg_a09'; UPDATE session_message SET data = '{"te' WHERE id = 'msg_a12'`)
	if r := agenttest.Read(t, opencode.Agent{}, path); r.Skipped != 2 || !strings.Contains(r.String(), "Now the glaze.") {
		t.Errorf("got %d skipped, and:\n%s", r.Skipped, r)
	}
}

func TestAColumnThatIsGoneIsNamed(t *testing.T) {
	path := database(t, "version2.sql")
	agenttest.Database(t, path, "ALTER TABLE session_message RENAME COLUMN data TO body")
	if err := (opencode.Agent{}).Read(t.Context(), path, nil, (&agenttest.Reading{}).Add); err == nil || !strings.Contains(err.Error(), "session_message.data") {
		t.Errorf("got %v", err)
	}
}

func TestDocumentsHoldTheSameEventsAsTheDatabase(t *testing.T) {
	const (
		info  = `{"id":"ses_a","projectID":"p","directory":"/w/kiln"}`
		asked = `{"id":"msg_a01","role":"user","time":{"created":1790000001000}}`
		part  = `{"type":"text","text":"Fix the curve."}`
	)
	dir := t.TempDir()
	agenttest.Write(t, dir+"/storage/message/ses_a/msg_a01.json", asked+"\n")
	agenttest.Write(t, dir+"/storage/part/msg_a01/prt_1.json", part)
	want := agenttest.Read(t, opencode.Agent{}, database(t, "both.sql")).Events()[0]
	for _, path := range []string{
		agenttest.Write(t, dir+"/storage/session/p/ses_a.json", info),
		agenttest.Write(t, dir+"/export1.json", "\ufeffExporting session\r\n"+`{"info":`+info+`,"messages":[{"info":`+asked+`,"parts":[`+part+"]}]}\r\n"),
		agenttest.Write(t, dir+"/export2.json", `{"info":`+info+`,"messages":[{"id":"msg_a01","type":"user","text":"Fix the curve.","time":{"created":1790000001000}}]}`),
	} {
		probe, err := opencode.Agent{}.Probe(path)
		if got := agenttest.Read(t, opencode.Agent{}, path).Events(); err != nil || !probe.Recognised || len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %+v, %v and %+v, want %+v", path, probe, err, got, want)
		}
	}
	if err := (opencode.Agent{}).Read(t.Context(), agenttest.Write(t, dir+"/cut.json", `{"info":`+info), nil, (&agenttest.Reading{}).Add); err == nil {
		t.Error("an export that was cut short gave no error")
	}
}

func TestDatabasesAreFoundAndOlderFilesOnlyWithoutThem(t *testing.T) {
	home := t.TempDir()
	env := config.Env{UserHome: home, Getenv: func(name string) string { return map[string]string{"OPENCODE_DB": "mine.sqlite"}[name] }}
	data := home + "/.local/share/opencode/"
	expect := func(want ...string) {
		t.Helper()
		if got := (opencode.Agent{}).Transcripts(env); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect(agenttest.Write(t, data+"storage/session/p/ses_a.json", ""))
	agenttest.Write(t, data+"other.db", "")
	expect(agenttest.Write(t, data+"opencode-beta.db", ""), agenttest.Write(t, data+"opencode.db", ""), agenttest.Write(t, data+"mine.sqlite", ""))
}

func TestTheServerGoesInTheSettingsFileThatIsInUse(t *testing.T) {
	home := t.TempDir()
	env := config.Env{UserHome: home, Getenv: func(string) string { return "" }}
	plain, baton := filepath.Join(home, ".config", "opencode", "opencode.json"), agent.Command{Binary: "/opt/baton"}
	connect := func(want string) []byte {
		t.Helper()
		edits, err := opencode.Agent{}.Server(env).Connect(baton)
		if err != nil || len(edits) != 1 || edits[0].Path != want {
			t.Fatalf("got %+v and %v, want an edit of %s", edits, err, want)
		}
		return edits[0].After
	}
	connect(plain)
	commented := agenttest.Write(t, plain+"c", "// mine\n{}")
	agenttest.Write(t, commented, string(connect(commented)))
	agenttest.Write(t, plain, "{}")
	if problems := (opencode.Agent{}).Server(env).Diagnose(baton); problems != nil {
		t.Errorf("once there are two files: %v", problems)
	}
}
