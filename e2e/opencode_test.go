//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent/agenttest"
)

const opencodeDatabase = "home/.local/share/opencode/opencode.db"

// opencodeTables returns SQL for a database of opencode 2 with one session, which has no messages yet.
func (w *world) opencodeTables() string {
	return fmt.Sprintf(`CREATE TABLE session_v2 (id TEXT, directory TEXT, revert TEXT, time_created INTEGER, time_updated INTEGER);
		CREATE TABLE session_message (id TEXT, session_id TEXT, type TEXT, seq INTEGER, time_updated INTEGER, data TEXT);
		INSERT INTO session_v2 VALUES ('ses_a', '%s', NULL, %d, %[2]d);`, w.dir, time.Now().UnixMilli())
}

// opencodeTurn returns SQL for messages number seq and seq+1.
func opencodeTurn(seq int, prompt, reply string) string {
	return fmt.Sprintf(`INSERT INTO session_message VALUES ('msg_%[1]d', 'ses_a', 'user', %[1]d, 0, '{"time":{"created":%[3]d},"text":%[4]q}'),
		('msg_%[2]d', 'ses_a', 'assistant', %[2]d, 0, '{"time":{"created":%[3]d,"completed":%[3]d},"content":[{"type":"text","text":%[5]q}]}');`,
		seq, seq+1, time.Now().UnixMilli()+int64(seq), prompt, reply)
}

// startPi returns what pi's plugin is told at the start of a session.
func (w *world) startPi(id string) text {
	w.t.Helper()
	payload, err := json.Marshal(map[string]string{"moment": "start", "session": id, "dir": w.dir})
	w.check(err)
	cmd := w.command("baton", "hook", "pi")
	cmd.Stdin = strings.NewReader(string(payload))
	return text{w.t, w.run(cmd)}
}

func TestATurnUndoneInOpencodeLeavesTheNextHandoff(t *testing.T) {
	w := newWorld(t)
	db := agenttest.OpenDatabase(t, w.path(opencodeDatabase))
	change := func(sql string) {
		_, err := db.Exec(sql)
		w.check(err)
	}
	change("PRAGMA journal_mode = wal;" + w.opencodeTables() + opencodeTurn(1, retryTask, "Deliveries now retry.") + opencodeTurn(3, parkTask, "They are parked."))
	w.startPi("first").has("from opencode", "They are parked.")
	change(`UPDATE session_v2 SET revert = '{"messageID":"msg_3"}'`)
	w.startPi("second").has("Deliveries now retry.").lacks("parked", "Park")
	w.baton("search", "parked").lacks("They are")
}

func TestTroubleWithOpencodesDatabaseIsOneWarning(t *testing.T) {
	for warning, spoil := range map[string]func(w *world, path string){
		"schema that this baton does not know": func(w *world, path string) {
			agenttest.Database(w.t, path, "ALTER TABLE session_v2 RENAME TO session_v3")
		},
		"is locked": func(w *world, path string) {
			_, err := agenttest.OpenDatabase(w.t, path).Exec("BEGIN EXCLUSIVE")
			w.check(err)
		},
		"is damaged": func(w *world, path string) { w.check(os.Truncate(path, 5000)) },
	} {
		t.Run(warning, func(t *testing.T) {
			w := newWorld(t)
			agenttest.Database(t, w.path(opencodeDatabase), w.opencodeTables()+opencodeTurn(1, retryTask, "Deliveries now retry."))
			spoil(w, w.path(opencodeDatabase))
			w.write(w.path("home/.pi/agent/sessions/--repo--/s1.jsonl"),
				fmt.Sprintf(`{"type":"session","id":"s1","cwd":%q}`+"\n"+`{"type":"message","message":{"role":"user","content":%q}}`+"\n", w.dir, parkTask))
			out, err := w.command("baton", "import").CombinedOutput()
			w.check(err)
			text{t, string(out)}.hasTimes(1, "opencode.db").has(warning, "1 session")
		})
	}
}

func TestUninstallTakesThePluginsAway(t *testing.T) {
	w := newWorld(t)
	const settings = "{\n  // mine\n  \"theme\": \"dusk\",\n}\n"
	w.write(w.path("home/.config/opencode/opencode.jsonc"), settings)
	w.write(w.path("home/.pi/agent/settings.json"), "{}")
	w.baton("init", "--yes").has("plugins/baton.js", "extensions/baton.js", "opencode.jsonc", "mcp.json").lacks("spawn(")
	w.baton("doctor").has("opencode: connected", "pi: connected")
	w.check(os.Remove(w.home.Installed())) // they are known by their first line
	w.baton("uninstall", "--yes")
	for _, path := range []string{"home/.config/opencode/plugins/baton.js", "home/.pi/agent/extensions/baton.js"} {
		if _, err := os.Stat(w.path(path)); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
	if left, err := os.ReadFile(w.path("home/.config/opencode/opencode.jsonc")); string(left) != settings {
		t.Errorf("the settings are left as %q, %v", left, err)
	}
}
