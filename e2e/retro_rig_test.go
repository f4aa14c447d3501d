//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/agenttest"
)

const retroSchema = `CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, source TEXT, user_id TEXT, started_at REAL, title TEXT, cwd TEXT,
		archived INTEGER DEFAULT 0, estimated_cost_usd REAL DEFAULT 0.25);
	CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
		tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL);`

// retroScripts returns some sessions of testdata/retro.sessions, or with no ids all of them.
func retroScripts(t *testing.T, ids ...string) string {
	data, err := os.ReadFile("testdata/retro.sessions")
	if err != nil {
		t.Fatal(err)
	}
	picked := ""
	for _, script := range strings.Split(string(data), "\n== ")[1:] {
		if id, _, _ := strings.Cut(script, " "); len(ids) == 0 || strings.Contains(" "+strings.Join(ids, " ")+" ", " "+id+" ") {
			picked += "\n== " + script
		}
	}
	return picked
}

// writeHermes adds sessions, in the notation of testdata/retro.sessions, to a database. It returns the type of each.
func writeHermes(t *testing.T, path, scripts string) map[string]string {
	t.Helper()
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
	encode := func(value any) string {
		data, _ := json.Marshal(value)
		return string(data)
	}
	began := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC).Unix()
	at := fmt.Sprintf("%d + 10 * (SELECT count(*) FROM messages)", began)
	sql, types := retroSchema, map[string]string{}
	var id, tool string
	calls := 0
	message := func(role, content, toolCalls string) {
		sql += fmt.Sprintf("INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, tool_name, timestamp) VALUES (%s, '%s', %s, 'c%d', %s, '%s', %s);\n",
			quote(id), role, quote(content), calls, quote(toolCalls), tool, at)
	}
	call := func(name string, arguments object) {
		calls, tool = calls+1, name
		message("assistant", "", encode([]object{{"id": fmt.Sprint("c", calls), "function": object{"name": name, "arguments": encode(arguments)}}}))
	}
	for line := range strings.Lines(scripts) {
		mark, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch rest = strings.ReplaceAll(rest, `\n`, "\n"); mark {
		case "==":
			fields := strings.SplitN(rest+" ", " | ", 4)
			id, types[fields[0]] = fields[0], fields[1]
			sql += fmt.Sprintf("INSERT OR IGNORE INTO sessions (id, source, user_id, title, started_at) VALUES (%s, '%s', '7', %s, %s);\n", quote(id), fields[2], quote(strings.TrimSpace(fields[3])), at)
		case "user:":
			message("user", rest, "")
		case "agent:":
			message("assistant", rest, "")
		case "$":
			call("terminal", object{"command": rest})
		case "@":
			call(rest, object{})
		case ">", "!":
			message("tool", encode(object{"output": rest, "exit_code": strings.Count(mark, "!")}), "")
		case "~":
			file, change, _ := strings.Cut(rest, ":")
			before, after, _ := strings.Cut(change, " => ")
			call("patch", object{"path": file, "old_string": strings.TrimSpace(before), "new_string": after})
			message("tool", `{"success": true}`, "")
		}
	}
	agenttest.Database(t, path, sql)
	return types
}

// retroWorld has Hermes with some sessions, and no Hindsight: no test may call the usual address.
func retroWorld(t *testing.T, ids ...string) *world {
	t.Helper()
	w := newWorld(t).with("BATON_HINDSIGHT_URL=off", "TZ=UTC")
	if len(ids) > 0 {
		w.hermesHad(retroScripts(t, ids...))
	}
	return w
}

func (w *world) hermesHad(scripts string) map[string]string {
	w.t.Helper()
	return writeHermes(w.t, w.path("home/.hermes/state.db"), scripts)
}

// retro runs a retrospective of all of Hermes's sessions, and returns its JSON.
func (w *world) retro(flags ...string) gjson.Result {
	w.t.Helper()
	return gjson.Parse(w.baton(append([]string{"retro", "--agent", "hermes", "--limit", "99", "--json"}, flags...)...).s)
}

func findingOf(result gjson.Result, id string) gjson.Result {
	return result.Get(fmt.Sprintf("sessions.#(session==%q)", id))
}

func (w *world) docOf(result gjson.Result, id string) text {
	w.t.Helper()
	return w.fileText(findingOf(result, id).Get("doc").Str)
}

func (w *world) fileText(path string) text {
	w.t.Helper()
	data, err := os.ReadFile(w.abs(path))
	w.check(err)
	return text{w.t, string(data)}
}

// filesUnder returns the content of each file under a folder, which need not exist.
func (w *world) filesUnder(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(w.abs(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = w.fileText(path).s
		}
		return nil
	})
	return files
}
