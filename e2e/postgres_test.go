//go:build unix

package e2e_test

import (
	"database/sql"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/internal/store/postgres"
	"github.com/baton/baton/session"
)

// TestOnPostgreSQL runs some of the other tests again, with a database for each of their homes.
// With BATON_TEST_ENGINE=postgres every test has those, which is for finding faults: some then fail by design.
func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	for _, test := range []func(*testing.T){
		TestANewSessionIsToldTheWorkItsAgeAndItsAgent,
		TestACrashedSessionIsClosedAtTheNextStart,
		TestAfterACompactionASessionGetsItsOwnState,
		TestEveryKindOfQueryFindsItsMessage,
		TestMeaningFindsWhatSharesNoWord,
		TestAForgottenSecretIsInNoFileAndStaysOut,
		TestAConsultationOverMCPIsSharedBetweenProcesses,
		TestASessionThatEndsIsCompressed,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndexByte(name, '.')+1:], test)
	}
}

// databases are those of a world's homes. It is nil for a world on SQLite.
type databases struct {
	sync.Mutex
	t      *testing.T
	byHome map[string]string
}

func databasesFor(t *testing.T) *databases {
	if !strings.HasPrefix(t.Name(), "TestOnPostgreSQL/") && os.Getenv("BATON_TEST_ENGINE") != "postgres" {
		return nil
	}
	return &databases{t: t, byHome: map[string]string{}}
}

// addTo gives an environment the database of its home, unless it names one itself.
func (d *databases) addTo(env []string) []string {
	if d == nil {
		return env
	}
	d.Lock()
	defer d.Unlock()
	var home string
	for _, variable := range env {
		if strings.HasPrefix(variable, "BATON_HOME=") {
			home = variable
		}
	}
	if d.byHome[home] == "" {
		d.byHome[home] = pgtest.Database(d.t)
	}
	return slices.Concat([]string{"BATON_DATABASE_URL=" + d.byHome[home]}, env)
}

func (w *world) postgres() *sql.DB {
	pool, err := postgres.Connect(strings.TrimPrefix(w.databases.addTo(w.env)[0], "BATON_DATABASE_URL="))
	w.check(err)
	w.t.Cleanup(func() { _ = pool.Close() })
	return pool.DB
}

// machine returns the world with a home of its own, and its store in a database.
func (w *world) machine(name, url string) *world {
	view := w.with("BATON_HOME="+w.path(name), "BATON_DATABASE_URL="+url)
	view.home = config.Home(w.path(name))
	return view
}

// homeText is all that the files of the world's home hold, with their names.
func (w *world) homeText() text {
	var all strings.Builder
	w.check(filepath.WalkDir(string(w.home), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all.WriteString(path + "\n" + string(data) + "\n")
		return err
	}))
	return text{w.t, all.String()}
}

func TestAStoreMovesToPostgreSQLAndBackWhole(t *testing.T) {
	w := newWorld(t)
	first := w.commitRetries()
	first.restart("resume").work("Never log the payloads. From now on, sign commits.", "log.go", "Removed the logging.")
	second := w.start().ask("The quokka token is lost.").reply("Noted \x00.").work(parkTask, "park.go", "Parked them in dead_letters.")
	w.baton("forget", "--yes", second.id+"#"+second.id+"-1")
	w.baton("remember", "--yes", pnpmRule)
	w.baton("strike", "Removed the logging")
	w.baton("promote", second.id)
	w.baton("members", "add", "ann", "--read", "example.com/shop")
	path, exported := w.exportTo("sqlite.jsonl")

	for _, next := range []*world{w.machine("hub", pgtest.Database(t)), w.machine("back", "")} {
		next.baton("import", "--members", path).has("2 sessions")
		var again string
		if path, again = next.exportTo(filepath.Base(string(next.home)) + ".jsonl"); again != exported {
			t.Errorf("exported:\n%s\nand from %s:\n%s", exported, next.home, again)
		}
		for _, command := range [][]string{
			{"handoff"},
			{"log", "--json"},
			{"search", "--json", "retry the failed webhooks"},
			{"show", second.id},
			{"review", "--json"},
			{"why", "park.go"},
			{"wip"},
			{"members", "--json"},
		} {
			if want, got := w.baton(command...).s, next.baton(command...).s; got != want {
				t.Errorf("%v gives\n%s\nand gave\n%s", command, got, want)
			}
		}
		next.baton("check")
		next.baton("import").has("Nothing new")
		next.baton("search", "quokka").lacks("quokka")
	}
}

func TestMachinesShareOneDatabaseAndItsErasures(t *testing.T) {
	w := newWorld(t)
	url := pgtest.Database(t)
	ann, bo := w.machine("ann", url), w.machine("bo", url)
	ann.start().work("Rotate the key zebra-7731-kiwi in the vault.", "vault.go", "Rotated it.")
	ann.baton("remember", "--yes", pnpmRule)
	bo.toldOrCopied().has("zebra-7731-kiwi", pnpmRule)
	bo.homeText().has("zebra-7731-kiwi").lacks(pgtest.Password, "baton.db")
	bo.baton("stats").has("postgres://127.0.0.1").lacks(pgtest.Password, " 0 kB")

	ann.baton("forget", "--yes", "--secret", "zebra-7731-kiwi").has("write-ahead log")
	ann.homeText().lacks("zebra")
	bo.baton("handoff").has("Rotate the key").lacks("zebra")
	bo.homeText().lacks("zebra", "erasing.json")
}

// toldOrCopied returns what a second start is told. On a busy machine the first may be too early for its worker's answer.
func (w *world) toldOrCopied() text {
	w.start()
	return w.start().told
}

func TestWithoutItsDatabaseAStartGetsThePlainCopyAndNothingIsLost(t *testing.T) {
	w := newWorld(t)
	url := pgtest.Database(t)
	up := w.machine("home", url)
	up.baton("remember", "--yes", pnpmRule)
	up.start().work(parkTask, "park.go", "Parked them in dead_letters.")

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	defer silent.Close()
	slow := w.machine("home", "postgres://ann:"+pgtest.Password+"@"+silent.Addr().String()+"/baton?connect_timeout=1&sslmode=disable")
	slow.start().told.has("This copy was saved", "dead_letters", pnpmRule).lacks("not working")
	w.check(silent.Close())
	slow.start().work("Rename the config.", "config.go", "Renamed it.")
	slow.start().told.has("dead_letters", pnpmRule)
	doctor, _ := slow.command("baton", "doctor", "--json").Output()
	text{t, gjson.GetBytes(doctor, "problems").Raw}.has("cannot connect", "BATON_DATABASE_URL").lacks(pgtest.Password)
	slow.homeText().lacks(pgtest.Password)

	up.baton("log").has("Rename the config")
}

func TestAVeryLongIDIsImportedOnPostgreSQL(t *testing.T) {
	w := newWorld(t)
	w = w.machine("home", pgtest.Database(t))
	var id strings.Builder
	for i := range 600 {
		id.WriteString(session.Hash(strconv.Itoa(i))[:7] + "z-")
	}
	w.write(w.path("long.jsonl"), fmt.Sprintf(`{"session":%q,"source":%[1]q,"branch":%[1]q,"role":"user","text":"Count the wombats."}`+"\n", id.String()))
	w.baton("import", w.path("long.jsonl"))
	w.baton("search", "--all", "wombats").has("Count the wombats")
}

func TestForgetNamesTheSQLiteStoreThatAMoveHasLeft(t *testing.T) {
	w := newWorld(t)
	before, after := w.machine("home", ""), w.machine("home", pgtest.Database(t))
	said := before.start().ask("The quokka token is lost.").reply("Noted.")
	path, _ := before.exportTo("history.jsonl")
	after.baton("import", path)
	after.baton("forget", "--yes", said.id).has("may still hold it", after.home.Database()).lacks("No file of baton's")
}

func TestCodexPassesTheDatabaseOnToTheMCPServer(t *testing.T) {
	w := newWorld(t)
	settings := w.path("codex/config.toml")
	w.write(settings, "model = 'o'\n")
	w = w.with("CODEX_HOME=" + filepath.Dir(settings))
	w.machine("home", "").baton("init", "--yes")
	w = w.machine("home", pgtest.Database(t))
	doctor, _ := w.command("baton", "doctor").Output()
	text{t, string(doctor)}.has("is not passed BATON_DATABASE_URL")
	w.baton("init", "--yes")
	data, err := os.ReadFile(settings)
	w.check(err)
	text{t, string(data)}.has(`env_vars = ["BATON_DATABASE_URL"]`).lacks(pgtest.Password)
}

func TestAnOutageInWhichNothingWasSaidIsNotReportedOnceItIsOver(t *testing.T) {
	w := newWorld(t)
	server := pgtest.Start(t)
	w = w.machine("home", server.Database(t))
	w.start().notice.lacks("not working") // its home does not exist yet
	server.Kill(t)
	w.start()
	w.homeText().has("cannot connect")
	server.Resume(t)
	w.baton("log")
	w.start().notice.lacks("not working")
}
