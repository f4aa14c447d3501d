//go:build unix

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/baton/baton/internal/store/pgtest"
)

// follows runs the line of docs/teams.md that begins with one of PostgreSQL's programs.
func (w *world) follows(program string) {
	w.t.Helper()
	manual, err := os.ReadFile("../docs/teams.md")
	w.check(err)
	line := regexp.MustCompile(`(?m)^` + program + ` .*`).Find(manual)
	if line == nil {
		w.t.Fatalf("the manual does not run %s", program)
	}
	postgres := filepath.Join(os.Getenv("BATON_TEST_CLIENTS"), "postgres")
	cmd := exec.CommandContext(w.t.Context(), "/bin/sh", "-c", string(line))
	cmd.Dir, cmd.Env = w.root, w.with("PATH="+postgres+"/bin", "LD_LIBRARY_PATH="+postgres+"/lib").env
	w.run(cmd)
}

func TestTheManualsBackupAndRestoreWorkOnPostgreSQL(t *testing.T) {
	w := newWorld(t)
	machine := w.device("hub")
	h := &teamHub{world: machine.with("BATON_DATABASE_URL=" + pgtest.Database(t)), address: "127.0.0.1:0"}
	h.up()
	alice := w.teammate(h, "alice", "review", "--transcripts")
	forgotten := alice.remember("Ask the capybaradesk before any release.")
	h.remember(tabsRule)
	alice.start().work(parkTask, "dead.go", parkedReply)
	syncAll(alice)
	h.follows("pg_dump")
	alice.remember(plantedRule)
	alice.baton("forget", "--yes", forgotten)
	alice.baton("promote", alice.start().work(retryTask, "send.go", retryReply).id)
	syncAll(alice)

	h.kill()
	h.world = machine.with("BATON_DATABASE_URL=" + pgtest.Database(t))
	h.follows("pg_restore")
	h.up()
	h.memories().has(tabsRule, "capybara").lacks(plantedRule)
	alice.tries(0, "", "sync").has("as after a restore").lacks("refused")
	bob := w.teammate(h, "bob", "read")
	bob.start().told.has(plantedRule+" (alice)", tabsRule, "exponential backoff", "reviewed by alice").lacks("capybara")
	bob.baton("log").hasTimes(1, "dead.go")
	h.memories().lacks("capybara")
}
