//go:build unix

package e2e_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// exitsZero runs a hook to its end. One that waits for something that never comes is killed, and fails.
func (w *world) exitsZero(cmd *exec.Cmd) {
	w.t.Helper()
	exited, gone := w.launch(cmd)
	defer gone()
	if code := exited(); code != 0 {
		w.t.Errorf("%q exited with %d", cmd.Args, code)
	}
}

func (w *world) pipe() (r, wr *os.File) {
	r, wr, err := os.Pipe()
	w.check(err)
	w.t.Cleanup(func() { _, _ = r.Close(), wr.Close() })
	return r, wr
}

func TestAHookExitsZeroOnAnyInput(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	fifo := w.path("fifo")
	w.check(syscall.Mkfifo(fifo, 0o600))
	stop := func(members string) string { return `{"hook_event_name":"Stop",` + members + `}` }
	for _, input := range []string{
		"", "\x00\xff\xfe garbage", "[]", "null", `{"hook_event_name":"Stop"`, `{"hook_event_name":7,"session_id":{}}`,
		strings.Repeat("[", 20<<20) + "}",
		stop(`"session_id":"s","prompt":"` + strings.Repeat("x", 40<<20) + `"`),
		stop(`"session_id":"` + strings.Repeat("x", 1<<20) + `"`),
		stop(`"session_id":"../../s\u0000\n","cwd":"nowhere\u0000","transcript_path":"\u0000"`),
		stop(`"session_id":"s","transcript_path":"` + fifo + `"`),
		stop(`"session_id":"s","transcript_path":"` + w.root + `"`),
	} {
		cmd := w.command("baton", "hook", "claude-code")
		cmd.Stdin = strings.NewReader(input)
		text{t, w.run(cmd)}.isEmpty()
	}
	for _, args := range [][]string{{}, {"nobody"}, {"--bogus"}, {"codex", "extra"}, {"codex", "--home"}, {"codex", "--home", "/dev/null/x"}} {
		cmd := w.command("baton", append([]string{"hook"}, args...)...)
		cmd.Stdin = strings.NewReader(w.past(0).payload("Stop", ""))
		w.exitsZero(cmd)
	}
	homeless := w.past(0).hook("SessionStart", "startup")
	homeless.Env = []string{}
	w.exitsZero(homeless)

	// None of that has stopped capture.
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	next := w.start()
	next.told.has(parkTask)
	next.notice.lacks("not working")
}

func TestAHookDoesNotWaitForItsInputToClose(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	c := w.past(0)
	for input, answers := range map[string]bool{c.payload("SessionStart", "startup"): true, `{"session_id":`: false} {
		r, wr := w.pipe()
		_, err := wr.WriteString(input)
		w.check(err)
		cmd := c.hook("", "")
		cmd.Stdin = r
		if out := w.run(cmd); strings.Contains(out, retryTask) != answers {
			t.Errorf("the answer to %s is %q", input, out)
		}
	}
}

func TestAHookExitsZeroWhenNobodyReadsItsOutput(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	r, wr := w.pipe()
	w.check(r.Close())
	for _, cmd := range []*exec.Cmd{w.past(0).hook("SessionStart", "startup"), w.command("baton", "hook", "nobody")} {
		cmd.Stdout, cmd.Stderr = wr, wr
		w.exitsZero(cmd)
	}
}

// database opens the store as another program might.
func (w *world) database() *sql.DB {
	if w.databases != nil {
		return w.postgres()
	}
	db, err := sql.Open("sqlite", w.home.Database())
	w.check(err)
	db.SetMaxOpenConns(1)
	w.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (w *world) sql(statements string) *sql.DB {
	db := w.database()
	_, err := db.Exec(statements)
	w.check(err)
	return db
}

func TestALockedStoreDelaysNoHookAndLosesNothing(t *testing.T) {
	for name, test := range map[string]struct{ lock, want string }{
		"for writing": {"BEGIN IMMEDIATE", "moments ago"},
		"altogether":  {"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE", "This copy was saved"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.commitRetries()
			c := w.past(1).work(parkTask, "dead.go", "Failed deliveries are now parked.")
			w.check(os.RemoveAll(w.preparedStart())) // with it, a start needs no store
			db := w.sql(test.lock)
			var out strings.Builder
			var workers []func()
			for _, event := range []string{"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"} {
				cmd := c.hook(event, "startup")
				cmd.Stdout = &out
				exited, gone := w.launch(cmd)
				if workers = append(workers, gone); exited() != 0 {
					t.Errorf("%s failed", event)
				}
			}
			w.check(db.Close())
			for _, gone := range workers {
				gone()
			}
			text{t, out.String()}.has(retryTask, test.want)
			w.baton("log").has(parkTask)
		})
	}
}

func TestWhenTheStoreCannotBeReadThePlainCopyIsServedWithItsAge(t *testing.T) {
	for name, spoil := range map[string]func(*world){
		"damaged":   func(w *world) { w.write(w.home.Database(), strings.Repeat("not a database ", 999)) },
		"truncated": func(w *world) { w.check(os.Truncate(w.home.Database(), 6000)) },
		"newer":     func(w *world) { w.check(w.sql("PRAGMA user_version = 999").Close()) },
		"read-only": func(w *world) {
			w.check(w.sql("PRAGMA wal_checkpoint").Close()) // with its log's files left over, SQLite could still read it
			w.check(os.RemoveAll(w.preparedStart()))        // with it, a start needs no store
			w.makeHomeReadOnly()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.commitRetries()
			spoil(w)
			before, err := os.ReadFile(w.home.Database())
			w.check(err)
			c := w.start()
			c.told.has("This copy was saved moments ago", retryTask, "backoff")
			c.notice.has("capture is not working", "baton doctor")
			c.ask(parkTask).reply("Not now.").restart("compact").end()
			if after, err := os.ReadFile(w.home.Database()); err != nil || !bytes.Equal(before, after) {
				t.Errorf("the store was changed (%v)", err)
			}
		})
	}
}

// makeHomeReadOnly also gives up root, whom modes do not bind.
func (w *world) makeHomeReadOnly() {
	if os.Getuid() == 0 {
		const nobody = 65534
		w.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		w.check(os.Chmod(filepath.Dir(w.root), 0o755))
		w.walk(w.root, func(path string, _ fs.FileInfo) error { return os.Lchown(path, nobody, nobody) })
	}
	w.walk(string(w.home), func(path string, info fs.FileInfo) error {
		w.t.Cleanup(func() { _ = os.Chmod(path, info.Mode()) })
		return os.Chmod(path, info.Mode()&^0o222)
	})
}

func (w *world) walk(root string, visit func(string, fs.FileInfo) error) {
	w.t.Helper()
	w.check(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return visit(path, info)
	}))
}

// everythingStored returns, in lower case, each file under BATON_HOME, and each value
// in the store with compressed ones unpacked. The index's pages spell their terms in full.
func (w *world) everythingStored() string {
	var all strings.Builder
	w.walk(string(w.home), func(path string, info fs.FileInfo) error {
		if all.WriteString(path); info.IsDir() {
			return nil
		}
		data, err := os.ReadFile(path)
		all.Write(data)
		return err
	})
	db := w.database()
	unpacked := 0
	tables := "SELECT name FROM sqlite_schema WHERE type = 'table'"
	if w.databases != nil {
		tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
	}
	for _, table := range w.values(db, tables) {
		for _, value := range w.values(db, fmt.Sprintf("SELECT * FROM %q", table)) {
			if bytes.HasPrefix(value, []byte("\x28\xb5\x2f\xfd")) {
				r, err := zstd.NewReader(bytes.NewReader(value))
				w.check(err)
				value, err = io.ReadAll(r)
				r.Close()
				w.check(err)
				unpacked++
			}
			fmt.Fprintf(&all, "\n%s: %s", table, bytes.ReplaceAll(value, []byte("\n"), []byte(" ")))
		}
	}
	if unpacked == 0 {
		w.t.Error("no compressed value was found")
	}
	return strings.ToLower(all.String())
}

func (w *world) values(db *sql.DB, query string) (values [][]byte) {
	rows, err := db.Query(query)
	w.check(err)
	columns, err := rows.Columns()
	for rows.Next() && err == nil {
		row := make([]any, len(columns))
		for i := range row {
			row[i] = new([]byte)
		}
		err = rows.Scan(row...)
		for _, value := range row {
			values = append(values, *value.(*[]byte))
		}
	}
	w.check(errors.Join(err, rows.Err(), rows.Close()))
	return values
}

func TestAPlantedSecretIsNowhereUnderBatonHome(t *testing.T) {
	w := newWorld(t)
	// The keys are put together here, so that scanners do not find them in this file.
	const tail = "Qx7Lm2Vt9Rk4Wn8Zp3Hd6Jf1Bc5Gy0Ts7Uq4"
	token, key := "gh"+"p_"+tail, "sk-"+"ant-api03-"+tail+tail
	w.git("remote", "add", "origin", "https://me:"+token+"@example.com/team/shop.git")
	w.git("switch", "--create", "try-"+token)
	c := w.start().ask("Deploy the pelican service with "+key+". <private>My street is Marmoset Lane.</private>").
		call("Bash", object{"command": "curl -H 'Authorization: Bearer " + token + "' localhost"}).result("API_KEY="+key).
		call("TodoWrite", object{"todos": []object{{"content": "Rotate " + token, "status": "pending"}}}).result("ok").
		edit(token + ".txt").commit("Use " + token).reply("We chose " + key + " because the other has expired.").end()
	w.git("switch", "--create", "plain")
	w.start().ask("Tidy the pelican service.").edit("a.go").commit("Tidy").reply("Tidied.").end()
	w.commitByHand("b.go", "Hard-code "+token)
	w.start().told.has("Hard-code").lacks(tail)
	// A prompt's entry stays in the spool until the turn ends.
	c.id, c.transcript = token, w.path(key)
	c.ask("Once more.")

	stored := w.everythingStored()
	for _, planted := range []string{tail[:12], tail[12:24], tail[24:34], "marmoset"} {
		if i := strings.Index(stored, strings.ToLower(planted)); i >= 0 {
			t.Errorf("found %q", stored[max(0, i-200):min(len(stored), i+60)])
		}
	}
	w.baton("search", "--all", tail).isEmpty()
	for _, control := range []string{"pages: .*pelican", "blocks: .*deploy the pelican service", "moment=prompt"} {
		if !regexp.MustCompile(control).MatchString(stored) {
			t.Errorf("the search missed %q, so it would miss a secret too", control)
		}
	}
}

func TestOnlyTheUserCanReadWhatIsStored(t *testing.T) {
	w := onFeature(t)
	w.baton("init", "--yes", "--repo")
	w.baton("pause")
	w.baton("resume")
	w.start().ask(parkTask)
	w.sql("SELECT count(*) FROM sessions") // keeps SQLite's other files in being
	var seen strings.Builder
	w.walk(string(w.home), func(path string, info fs.FileInfo) error {
		if mode := info.Mode(); mode != 0o600 && mode != fs.ModeDir|0o700 {
			t.Errorf("%s has mode %v", path, mode)
		}
		seen.WriteString(path + "\n")
		return nil
	})
	text{t, seen.String()}.has("baton.db-wal", "spool/", "handoffs/", "checks/", "activity/", "gaps/", "worker.lock")
}
