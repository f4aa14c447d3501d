//go:build unix

package e2e_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
)

// Each released format of the store is frozen in testdata, with what the commands reported of it. Never freeze a released one anew.
var (
	freeze     = flag.Bool("freeze", false, "with -run TestFreeze: write the fixture of the store's current format")
	freezeWith = flag.String("freeze-with", "", "the same, for the format of this other baton")
)

// reports are the commands whose JSON is frozen. What those with a ~ report depends on the day, so only its form is held to.
func (h *everything) reports() []string {
	return []string{
		"log --all", "show " + h.retried.id, "show " + h.parked.id + ":2-5", "show " + h.memory, "handoff --history", "handoff --session " + h.retried.id,
		"search backoffSchedule", "search fortnight", "search --layer memory pnpm", "why send.go", "memories --all", "strike --list", "stats --all",
		"export --all", "forget --dry-run " + h.retried.id, "consult roles", "import", "version",
		"~ handoff", "~ review", "~ wip --all", "~ doctor", "~ notes --session " + h.retried.id, "~ consult list", "~ retro --dry-run", "~ monitor --once --dry-run",
		"check", "prune", "~ eval --all", "~ members",
	}
}

var (
	ages = regexp.MustCompile(`moments ago|\d+ (minute|hour|day)s? ago|on \d{4}-\d\d-\d\d at \d\d:\d\d UTC`)
	// unheld matches the members that tell of the program or of the encoding, and not of the history.
	unheld = regexp.MustCompile(`\.(version|store_format|store_bytes|archive_bytes)$`)
)

// reported returns a command's JSON, with lines of it as a list, or nothing if this baton has no such command.
func (w *world) reported(command string) []byte {
	cmd := w.command("baton", append(strings.Fields(strings.TrimPrefix(command, "~")), "--json")...)
	out, _ := cmd.Output() // doctor reports, and fails
	if strings.HasPrefix(command, "export") {
		out = fmt.Appendf(nil, "[%s]", bytes.ReplaceAll(bytes.TrimSpace(out), []byte("\n"), []byte(",")))
	}
	return ages.ReplaceAll(bytes.ReplaceAll(out, []byte(w.root), []byte("$ROOT")), []byte("AGE"))
}

func (w *world) unpack(path string) []byte {
	w.t.Helper()
	file, err := os.Open(path)
	w.check(err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	w.check(err)
	data, err := io.ReadAll(unpacked)
	w.check(err)
	return data
}

func (w *world) pack(path string, data []byte) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(data)
	w.check(err)
	w.check(writer.Close())
	w.check(os.WriteFile(path, packed.Bytes(), 0o644))
}

// thawed returns a world with a frozen store, whose transcripts are gone.
func thawed(t *testing.T, name string) *world {
	t.Helper()
	return newWorld(t).thaw(name)
}

func (w *world) thaw(name string) *world {
	w.git("remote", "add", "origin", shopRemote)
	w.write(w.home.Database(), string(w.unpack(filepath.Join("testdata", name+".db.gz"))))
	return w.with("TZ=UTC")
}

// presentFreeze names the frozen store of this baton's format and rules.
func presentFreeze() string {
	return fmt.Sprintf("store-%d-%s", store.Version, strings.ReplaceAll(digest.Version, "/", ""))
}

// Without it, check would compare no frozen digest, and the rules could change under an old version's name.
func TestAStoreOfThisFormatAndTheseRulesIsFrozen(t *testing.T) {
	if _, err := os.Stat(filepath.Join("testdata", presentFreeze()+".db.gz")); err != nil {
		t.Errorf("%v; make it with: go test ./e2e -run 'TestFreeze$' -freeze", err)
	}
}

func TestFreeze(t *testing.T) {
	if *freezeWith != "" {
		program, err := os.ReadFile(*freezeWith)
		if err != nil || os.WriteFile(batonPath(), program, 0o700) != nil {
			t.Fatal("that baton cannot be put in this one's place: ", err)
		}
	} else if !*freeze {
		t.Skip("it writes a fixture, and runs only with -freeze")
	}
	reader := newWorld(t)
	// The store has the paths of its world, which are therefore the same on any machine.
	w := *reader
	w.root = "/tmp/shop"
	w.check(os.Mkdir(w.root, 0o700))
	h := w.someOfEverything()
	name := "store-" + gjson.Get(h.baton("version", "--json").s, "store_format").String()
	if *freezeWith == "" {
		h.retain("days = 30")
		h.baton("prune")
		name = presentFreeze()
	}
	w.check(h.sql("VACUUM").Close())
	data, err := os.ReadFile(h.home.Database())
	w.check(err)
	w.check(os.RemoveAll(w.root))
	w.pack(filepath.Join("testdata", name+".db.gz"), data)

	reports := map[string]json.RawMessage{}
	reader = reader.thaw(name)
	putBack := reader.keep(string(reader.home))
	for _, command := range h.reports() {
		putBack()
		if out := reader.reported(command); len(out) > 0 {
			reports[command] = out
		} else {
			t.Logf("%s reports nothing", command)
		}
	}
	data, err = json.Marshal(reports)
	w.check(err)
	w.pack(filepath.Join("testdata", name+".json.gz"), data)
}

func TestFrozenStoresReportWhatTheyDid(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/store-*.json.gz")
	if len(paths) == 0 {
		t.Fatal("no store is frozen")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".json.gz")
		t.Run(name, func(t *testing.T) {
			w := thawed(t, name)
			w.isSound()
			putBack := w.keep(string(w.home))
			for command, was := range gjson.ParseBytes(w.unpack(path)).Map() {
				putBack()
				for _, change := range changes("", was, gjson.ParseBytes(w.reported(command)), strings.HasPrefix(command, "~")) {
					t.Errorf("baton %s: %s", command, change)
				}
			}
		})
	}
}

// changes lists what has been dropped from a value, or changed in it. Members may be added.
func changes(path string, was, is gjson.Result, formOnly bool) (found []string) {
	switch loose := formOnly || unheld.MatchString(path); {
	case !is.Exists():
		return []string{path + " is gone"}
	case was.IsObject() && is.IsObject():
		members := is.Map()
		for name, value := range was.Map() {
			found = append(found, changes(path+"."+name, value, members[name], formOnly)...)
		}
	case was.IsArray() && is.IsArray():
		before, after := was.Array(), is.Array()
		if !formOnly && len(before) != len(after) {
			return []string{fmt.Sprintf("%s had %d entries, and has %d", path, len(before), len(after))}
		}
		for i := 0; i < len(before) && len(before) == len(after); i++ {
			found = append(found, changes(fmt.Sprint(path, ".", i), before[i], after[i], formOnly)...)
		}
	case was.Type != is.Type && (!was.IsBool() || !is.IsBool()), was.Type == gjson.JSON, !loose && was.String() != is.String():
		return []string{fmt.Sprintf("%s was %.600s, and is %.600s", path, was.Raw, is.Raw)}
	}
	return found
}

func TestOnlyAddedMembersAreNoChange(t *testing.T) {
	const was = `{"a":1,"list":[{"b":"x"}]}`
	for is, want := range map[string]int{
		`{"a":1,"list":[{"b":"x","c":2}],"d":3}`: 0, `{"list":[{"b":"x"}]}`: 1, `{"a":"1","list":[{"b":"y"}]}`: 2, `{"a":1,"list":[]}`: 1, `{"a":1,"list":{}}`: 1, ``: 1,
	} {
		if got := changes("", gjson.Parse(was), gjson.Parse(is), false); len(got) != want {
			t.Errorf("%s: %q", is, got)
		}
	}
}
