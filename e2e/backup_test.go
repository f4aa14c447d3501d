//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func TestAStoreWithSomeOfEverythingComesBackFromAnExportAndABackup(t *testing.T) {
	h := newWorld(t).someOfEverything()
	h.retain("days = 30")
	h.baton("prune").has("removed the events")
	whole := h.exported()
	for _, kind := range []string{"about", "event", "episode", "work", "snapshot", "review", "report", "remnant", "injection", "memory", "strike", "memo", "checkout", "forgotten"} {
		text{t, whole}.has(`{"type":"` + kind + `"`)
	}
	export, _ := h.exportTo("export.jsonl")
	h.baton("backup", h.path("new/folder/copy.db"))
	imported, restored := h.elsewhere("imported"), h.elsewhere("restored")
	imported.baton("import", export)
	restored.baton("restore", "--yes", h.path("new/folder/copy.db"))
	for _, w := range []*world{imported, restored} {
		w.isSound()
		w.baton("import").has("Nothing new")
		w.sameLines(string(w.home), w.exported(), whole)
		for _, command := range [][]string{{"log", "--all"}, {"handoff"}, {"show", h.retried.id}, {"show", "talk1"}, {"search", "--all", "fortnight"}, {"memories"}} {
			w.sameLines(command[0], w.baton(command...).s, h.baton(command...).s)
		}
	}
}

func TestARestoreCatchesUpAndBringsNothingForgottenBack(t *testing.T) {
	w := newWorld(t)
	w.tries(1, "", "backup", w.path("copy.db")).has("no history")
	c := w.start().ask(retryTask).edit("send.go").reply("Deliveries now retry, with the key " + forgottenSecret + ".")
	private := w.start().work("Draft the zanzibar merger memo.", "memo.txt", "It is drafted.")
	backup := gjson.Get(w.baton("backup", "--json", w.root).s, "path").Str
	w.baton("backup", backup)
	if info, err := os.Stat(backup); err != nil || info.Mode() != 0o600 {
		t.Errorf("the backup is %v (%v)", info, err)
	}
	w.tries(1, "", "backup", "README.md").has("left as it is")
	w.tries(1, "", "backup", w.home.Database()).has("the store itself")
	w.tries(1, "", "restore", "--yes", "README.md").has("no backup")
	c.shell().tries(1, "", "restore", "--yes", backup).has("only a person")

	c.ask(parkTask).edit("dead.go").reply("Failed deliveries are now parked.")
	w.baton("forget", "--yes", private.id)
	w.baton("forget", "--yes", "--secret", forgottenSecret)
	w.write(w.home.Database(), "ruined")
	w.tries(1, "n\n", "restore", backup).has("nothing was changed")
	w.baton("restore", "--yes", backup).has("before-restore")
	w.isSound()
	w.start().told.has(retryTask, "dead.go")
	w.hasErased("zanzibar", forgottenSecret)

	// One that is copied into place by hand is found out.
	data, err := os.ReadFile(backup)
	w.check(err)
	w.write(w.home.Database(), string(data))
	w.tries(1, "", "check").has("may hold what was forgotten")
	w.baton("check", "--repair")
	w.hasErased("zanzibar", forgottenSecret)
}

func (w *world) backups() (names []string) {
	entries, _ := os.ReadDir(w.home.Backups()) // there may be none
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAStoreIsBackedUpBeforeItIsMigrated(t *testing.T) {
	w := upgraded(t)
	for _, old := range []string{"format-0.db", "format-1.db.3k9d8s7f6g5h4.tmp"} {
		w.write(filepath.Join(w.home.Backups(), old), "from an earlier upgrade")
	}
	log := w.baton("log").s
	if got := w.backups(); !slices.Equal(got, []string{"format-1.db"}) {
		t.Fatalf("the backups are %q", got)
	}
	backup := filepath.Join(w.home.Backups(), "format-1.db")
	before := w.elsewhereWith("before", backup)
	db := before.database()
	w.sameLines("its format", string(w.values(db, "PRAGMA user_version")[0]), "1")
	w.check(db.Close())
	w.sameLines("its log", before.baton("log").s, log)

	w.start().end()
	w.sameLines("after a turn", strings.Join(w.backups(), " "), "format-1.db")
	w.check(os.Chtimes(backup, time.Time{}, time.Now().AddDate(0, 0, -31)))
	w.start().end()
	w.sameLines("after a month", strings.Join(w.backups(), " "), "")
	before.baton("forget", "--yes", "second-session")
	w.sameLines("after an erasure", strings.Join(before.backups(), " "), "")
}
