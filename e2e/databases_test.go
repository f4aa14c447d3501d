//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent/agenttest"
)

const hermesSchema = `PRAGMA journal_mode = wal;
	CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, user_id TEXT, chat_id TEXT, chat_type TEXT, parent_session_id TEXT,
		started_at REAL DEFAULT (unixepoch('subsec')), ended_at REAL, end_reason TEXT, cwd TEXT, title TEXT);
	CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
		timestamp REAL DEFAULT (unixepoch('subsec')), active INTEGER DEFAULT 1);`

// hermesAtWork keeps a database open, so that all that is written stays in its log.
func (w *world) hermesAtWork() (write func(format string, args ...any)) {
	db := agenttest.OpenDatabase(w.t, w.path("home/.hermes/state.db"))
	write = func(format string, args ...any) {
		w.t.Helper()
		time.Sleep(2 * time.Millisecond) // so that no two messages have one time
		_, err := db.Exec(fmt.Sprintf(format, args...))
		w.check(err)
	}
	write(hermesSchema)
	return write
}

const hermesTurn = "INSERT INTO messages (session_id, role, content) VALUES ('%s', 'user', '%s'), ('%[1]s', 'assistant', '%[3]s')"

func (w *world) hermesHook(event, id, platform string) text {
	cmd := w.command("baton", "hook", "hermes")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q,"extra":{"is_first_turn":true,"platform":%q}}`, event, id, w.dir, platform))
	return text{w.t, w.run(cmd)}
}

func TestAStartSeesWhatHasChangedInADatabaseBeforeItIsStored(t *testing.T) {
	w := newWorld(t)
	write := w.hermesAtWork()
	write("INSERT INTO sessions (id, source, cwd) VALUES ('here', 'cli', '%s'), ('there', 'cli', '%s')", w.dir, w.in(w.path("other")).dir)
	write(hermesTurn, "here", "Add retries to the webhook sender.", "The sender now retries twice.")
	write(hermesTurn, "here", "Delete the billing tables.", "I deleted the billing tables.")
	write(hermesTurn, "there", "Repaint the shed door.", "The door is green.")
	w.baton("import").has("6 events from 2 sessions")

	write("UPDATE messages SET content = 'The sender now retries often.' WHERE id = 2; UPDATE messages SET active = 0 WHERE id IN (3, 4)")
	write(hermesTurn, "there", "Oil the shed hinges.", "The hinges are quiet.")
	w.hermesHook("pre_llm_call", "new", "cli").has("retries often").lacks("twice", "billing", "shed", "incomplete")
	w.baton("show", "here:1-").hasTimes(1, "\n  Add retries").hasTimes(1, "\n  The sender now retries often.").lacks("twice", "billing")

	write("DELETE FROM messages WHERE session_id = 'here'")
	w.baton("import").has("Nothing new")
	w.baton("search", "webhook").has("Add retries")
}

func TestAHermesSessionWithoutAFolderIsFiledOnlyWhereItsHooksSawIt(t *testing.T) {
	w := newWorld(t)
	write := w.hermesAtWork()
	write("INSERT INTO sessions (id, source) VALUES ('hooked', 'cli'), ('unseen', 'cli')")
	w.hermesHook("pre_llm_call", "hooked", "cli").isEmpty()
	write(hermesTurn, "hooked", "Add retries to the webhook sender.", "The sender now retries.")
	write(hermesTurn, "unseen", "Repaint the shed door.", "The door is green.")
	write("UPDATE sessions SET end_reason = 'compression', ended_at = started_at WHERE id = 'hooked'; INSERT INTO sessions (id, source, parent_session_id) VALUES ('child', 'cli', 'hooked')")
	write(hermesTurn, "child", "Cap the retries at five.", "Retries are capped at five.")
	w.hermesHook("on_session_end", "child", "cli").isEmpty()
	w.baton("import")
	w.baton("log").hasTimes(1, "hermes").has("webhook", "capped").lacks("shed")
	w.baton("log", "--all").has("shed")
	w.baton("show", "child").has("Session hooked", "Add retries")
}

func TestHermesProfilesThatShareAnIDKeepTheirSessionsApart(t *testing.T) {
	w := newWorld(t)
	farm := w.path("home/.hermes/profiles/farm")
	for home, task := range map[string]string{w.path("home/.hermes"): "Repaint the shed door.", farm: "Count the hens again."} {
		agenttest.Database(t, home+"/state.db", hermesSchema+"INSERT INTO sessions (id, source) VALUES ('s', 'cli');"+fmt.Sprintf(hermesTurn, "s", task, "It is done."))
	}
	w.with("HERMES_HOME="+farm).hermesHook("on_session_end", "s", "cli")
	w.baton("import")
	w.baton("log").has("s@farm", "hens").lacks("shed")
	w.baton("show", "s@farm").has("hens").lacks("shed")
	w.baton("show", "s@").has("shed").lacks("hens")
	out, _ := w.command("baton", "show", "s").CombinedOutput()
	text{t, string(out)}.has("any of 2", "\n  s@  hermes", "\n  s@farm  hermes")
}

func TestAnExcludedFolderCostsADatabasesOtherSessionsNothing(t *testing.T) {
	w := newWorld(t)
	write := w.hermesAtWork()
	w.write(w.path("baton/config.toml"), fmt.Sprintf("exclude = [%q]\n", w.dir))
	write("INSERT INTO sessions (id, source, cwd, title) VALUES ('hidden', 'cli', '%s', 'The merger'), ('open', 'cli', NULL, NULL)", w.dir)
	write(hermesTurn, "hidden", "Draft the merger.", "Drafted.")
	write(hermesTurn, "open", "Repaint the shed door.", "The door is green.")
	w.baton("import")
	write("UPDATE sessions SET title = 'Garden chores' WHERE id = 'open'")
	w.baton("import")
	w.baton("log", "--all", "--json").has("shed door", "Garden chores").lacks("merger")
}

func TestAForgottenMessageStaysForgottenWhenItsRowIsWrittenAnew(t *testing.T) {
	w := newWorld(t)
	write := w.hermesAtWork()
	write("INSERT INTO sessions (id, source, cwd) VALUES ('s', 'cli', '%s')", w.dir)
	write(hermesTurn, "s", "Draft the merger with Acme.", "It is in the drafts folder.")
	w.baton("import")
	w.baton("forget", "--yes", "s:1")
	write("DELETE FROM messages;"+hermesTurn, "s", "Draft the merger with Acme.", "Here is another try.")
	w.baton("import")
	w.baton("export").has("another try").lacks("Acme")
}

func TestHermesChatsAreToldOnlyTheirOwn(t *testing.T) {
	w := newWorld(t)
	write := w.hermesAtWork()
	chats := map[string]string{"ann": "'1', '1', 'dm'", "bob": "'2', '2', 'dm'", "club": "'1', '-5', 'group'", "unsure": "'1', NULL, NULL"}
	write("INSERT INTO sessions (id, source, cwd) VALUES ('owner', 'cli', '%s')", w.dir)
	write(hermesTurn, "owner", "Remember that the word of owner is a secret.", "Noted.")
	for name, peer := range chats {
		write("INSERT INTO sessions (id, source, user_id, chat_id, chat_type) VALUES ('%s', 'telegram', %s), ('%[1]s-2', 'telegram', %[2]s)", name, peer)
		write(hermesTurn, name, "Remember that the word of "+name+" is a secret.", "Noted.")
	}
	for name := range chats {
		if told := w.hermesHook("pre_llm_call", name+"-2", "telegram"); name == "unsure" {
			told.isEmpty()
		} else {
			told.has("the word of "+name).hasTimes(1, "the word of")
		}
	}
	w.hermesHook("pre_llm_call", "cron_a1_20270115_080030", "cron").isEmpty()
	w.hermesHook("pre_llm_call", "owner-2", "cli").lacks("of ann", "of bob", "of club")
}

func TestADatabaseThatCannotBeReadWarnsOnceAndStopsNothing(t *testing.T) {
	for warning, spoil := range map[string]func(w *world, path string){
		"schema that this baton does not know": func(w *world, path string) {
			agenttest.Database(w.t, path, "ALTER TABLE messages RENAME content TO body")
		},
		"is damaged": func(w *world, path string) { w.check(os.Truncate(path, 5000)) },
		"is locked": func(w *world, path string) {
			_, err := agenttest.OpenDatabase(w.t, path).Exec("PRAGMA journal_mode = delete; BEGIN EXCLUSIVE")
			w.check(err)
		},
	} {
		t.Run(warning, func(t *testing.T) {
			w := newWorld(t)
			bad := w.path("home/.hermes/state.db")
			for _, path := range []string{bad, w.path("home/.hermes/profiles/farm/state.db")} {
				agenttest.Database(t, path, hermesSchema+"INSERT INTO sessions (id, source) VALUES ('s', 'cli');"+fmt.Sprintf(hermesTurn, "s", "Hello.", "Hello to you."))
			}
			spoil(w, bad)
			var stderr strings.Builder
			for want, args := range [][]string{{"import"}, {"import", bad}} {
				cmd := w.command("baton", args...)
				stderr.Reset()
				cmd.Stderr = &stderr
				exited, gone := w.launch(cmd)
				if code := exited(); code != want {
					t.Errorf("%q: exit %d", args, code)
				}
				gone()
				text{t, stderr.String()}.hasTimes(1, bad).has(warning).hasTimes(1, "\n")
			}
			w.baton("log", "--all").has("Hello to you.")
			text{t, w.run(w.start().hook("SessionStart", "startup"))}.lacks("not working")
		})
	}
}
