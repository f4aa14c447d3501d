//go:build unix

package e2e_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/check"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/internal/worker"
)

const tearBlocks = "UPDATE blocks SET data = substr(data, 1, 30)"

func TestAnErasureRepairsTheDamageInItsWay(t *testing.T) {
	w := newWorld(t)
	c := w.start().work(retryTask, "send.go", "Deliveries now retry, with the key "+forgottenSecret+".")
	putBack := w.keep(string(w.home))

	w.spoil(tearBlocks)
	w.tries(1, "n\n", "forget", "--secret", forgottenSecret).has("Repair it?", "nothing was changed")
	w.tries(0, "", "forget", "--yes", "--secret", forgottenSecret).has("read again from", "Erased")
	w.hasErased(forgottenSecret)
	w.baton("show", c.id).has(retryTask)

	// The plan for a project reads no block, and so the damage shows only later.
	putBack()
	w.spoil(tearBlocks)
	w.tries(0, "", "forget", "--yes", "--project").has("Erased")
	w.baton("check").has("0 events")

	w.write(w.home.Erasing(), "ruined")
	w.tries(1, "", "import").has("baton check --repair")
	w.listed(w.checked(1, "--repair"), "lost").has("live notes")
	w.baton("import")
}

func TestWhatWasForgottenStaysOutOfANewOrOlderStore(t *testing.T) {
	w := newWorld(t)
	w.start().work(retryTask, "send.go", "Deliveries now retry, with the key "+forgottenSecret+".")
	w.baton("backup", w.path("old.db"))
	old, err := os.ReadFile(w.path("old.db"))
	w.check(err)
	w.baton("forget", "--yes", "--secret", forgottenSecret)
	for _, content := range []string{"", string(old)} {
		w.write(w.home.Database(), content)
		w.baton("import")
		w.baton("export").has(retryTask)
		w.hasErased(forgottenSecret)
	}
}

func TestAnExportLeavesOutOnlyTheRowsThatCannotBeRead(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	w.baton("remember", "--yes", pnpmRule)
	w.baton("remember", "--yes", "Invoices are numbered by year.")
	w.spoil("UPDATE memories SET memory = substr(memory, 1, 20) WHERE memory LIKE '%Invoices%'; UPDATE episodes SET data = substr(data, 1, 20)")
	w.tries(1, "", "export").has(pnpmRule, "baton check --repair").lacks(`"type":"episode"`)
}

func TestADamagedStoreReplacesNoBackupAndADamagedBackupIsRepaired(t *testing.T) {
	w := newWorld(t)
	c := w.commitRetries()
	w.baton("backup", w.path("nightly")+"/")
	backups, err := filepath.Glob(w.path("nightly/baton-*.db"))
	if w.check(err); len(backups) != 1 {
		t.Fatalf("the folder has %q", backups)
	}
	w.spoil(tearBlocks)
	w.tries(1, "", "backup", backups[0]).has("left as it is", "baton check --repair")
	w.elsewhereWith("nightly-home", backups[0]).isSound()

	w.baton("backup", w.path("damaged.db"))
	w.baton("restore", "--yes", w.path("damaged.db")).has("The backup was damaged", "read again from "+c.transcript)
	w.isSound()
}

func TestACopyOfAHomeIsRestoredWithItsLog(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	reader := w.sql("SELECT count(*) FROM sessions") // which keeps the log from being emptied
	w.baton("remember", "--yes", pnpmRule)
	// Another process copies, since closing a second descriptor would drop this one's locks.
	cp := w.command("baton")
	cp.Path, cp.Args = "/bin/cp", []string{"cp", "-R", string(w.home), w.path("copy")}
	w.run(cp)
	w.check(reader.Close())
	if log, err := os.ReadFile(w.path("copy/baton.db-wal")); !bytes.Contains(log, []byte(pnpmRule)) {
		t.Fatalf("the memory is not in the log (%v)", err)
	}
	other := w.elsewhere("other")
	other.baton("restore", "--yes", w.path("copy/baton.db"))
	other.baton("memories").has(pnpmRule)
}

func TestASessionThatHasLostItsRowAndItsTranscriptKeepsItsEvents(t *testing.T) {
	const page = 4096
	w := newWorld(t)
	c := w.commitRetries()
	events := w.exported("event")
	w.check(os.Remove(c.transcript))
	db := w.sql("DELETE FROM snapshots; DELETE FROM log")
	root, err := strconv.Atoi(string(w.values(db, "SELECT rootpage FROM sqlite_schema WHERE name = 'sessions'")[0]))
	w.check(err)
	w.check(db.Close())
	data, err := os.ReadFile(w.home.Database())
	w.check(err)
	clear(data[(root-1)*page : root*page])
	w.write(w.home.Database(), string(data))
	w.listed(w.checked(1, "--repair"), "repaired").has("it is " + c.id)
	w.sameLines("its events", w.exported("event"), events)
	w.start().told.has(retryTask)
}

func TestASessionGetsItsKeyBackWhereverABitOfItHasFlipped(t *testing.T) {
	w := newWorld(t)
	c := w.start().work(retryTask, "send.go", retryReply)
	w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	sub := w.past(time.Millisecond)
	sub.transcript = filepath.Join(strings.TrimSuffix(c.transcript, ".jsonl"), "subagents", "agent-a1b2c3.jsonl")
	sub.record("user", "Look into the tables.", object{"isSidechain": true, "agentId": "a1b2c3", "sessionId": c.id})
	w.baton("import")
	whole := w.exported()
	db := w.sql("PRAGMA wal_checkpoint(TRUNCATE)")
	// These are how the keys stand in the rows and in their index.
	keys := w.values(db, "SELECT agent || native_id || parent FROM sessions UNION SELECT agent || native_id FROM sessions UNION SELECT native_id || agent FROM sessions")
	w.check(db.Close())
	sound, err := os.ReadFile(w.home.Database())
	if w.check(err); len(keys) != 7 {
		t.Fatalf("the keys are %q", keys)
	}
	putBack := w.keep(string(w.home))
	for _, key := range keys {
		for _, at := range []int{0, len(key) - 1} {
			spoilt := bytes.Clone(key)
			spoilt[at] ^= 0x80
			putBack()
			w.write(w.home.Database(), string(bytes.ReplaceAll(sound, key, spoilt)))
			w.listed(w.checked(0, "--repair"), "repaired.#.part").has("database")
			w.sameLines(fmt.Sprintf("%q", spoilt), w.exported(), whole)
		}
	}

	// The index of parents has the subagent's row, which is the third, and is made to name the second.
	putBack()
	w.write(w.home.Database(), string(bytes.ReplaceAll(sound, []byte("\x01"+c.id+"\x03"), []byte("\x01"+c.id+"\x02"))))
	w.listed(w.checked(0, "--repair"), "repaired.#.part").has("database")
	w.sameLines("a wrong row in the index", w.exported(), whole)
}

func TestAFileInThePlaceOfAFolderIsRemoved(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	for _, folder := range []string{w.home.Spool(), w.home.Handoffs()} {
		w.check(os.RemoveAll(folder))
		w.write(folder, "ruined")
		w.listed(w.checked(1), "problems.#.ref").has(folder)
		w.checked(0, "--repair")
	}
}

func TestATranscriptWithABadBlockWaitsAndTheRestIsSynced(t *testing.T) {
	_, laptop, desktop := pairedPair(t)
	c := laptop.start().work(retryTask, "send.go", retryReply)
	laptop.spoil(tearBlocks)
	laptop.baton("share", "--transcripts", c.id)
	laptop.remember(pnpmRule)
	laptop.tries(0, "", "sync").has("is not sent", "baton check --repair")
	desktop.baton("sync")
	desktop.memories().has(pnpmRule)
	laptop.checked(0, "--repair")
	syncAll(laptop, desktop)
	desktop.baton("show", c.id+":1-9").has(retryTask)
}

func TestARepairThatHasLostItsLockOnPostgreSQLWritesNothing(t *testing.T) {
	url := pgtest.Database(t)
	w := newWorld(t).with("BATON_DATABASE_URL=" + url)
	w.baton("remember", "--yes", pnpmRule)
	w.spoil("UPDATE memories SET status = 'rejected'")
	env, err := config.NewEnv(func(name string) string {
		return map[string]string{"HOME": w.path("home"), "BATON_HOME": string(w.home), "BATON_DATABASE_URL": url}[name]
	})
	w.check(err)
	err = worker.WithRepairer(t.Context(), env, func(r check.Repairer) error {
		w.spoil(`SELECT pg_terminate_backend(pid, 60000) FROM pg_locks
			WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
		_, err := r.Do(t.Context())
		return err
	})
	text{t, fmt.Sprint(err)}.has("connection was lost")
	w.listed(w.checked(1), "problems.#.part").has("memory")
}

func TestAStoreIsNotReplacedUnderARunningHub(t *testing.T) {
	_, h := newTeam(t)
	h.baton("backup", h.path("copy.db"))
	token := h.admit("alice", "--read", shopRemote)
	h.tries(1, "", "restore", "--yes", h.path("copy.db")).has("another program has the store open")
	h.ask(token, "/mcp", hubToolCall("search", `{"query":"retry"}`))
	h.kill()
	h.baton("restore", "--yes", h.path("copy.db"))
}
