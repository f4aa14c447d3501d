//go:build unix

package e2e_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/store/pgtest"
)

// checked runs check, and returns its report.
func (w *world) checked(code int, flags ...string) gjson.Result {
	w.t.Helper()
	return gjson.Parse(w.tries(code, "", append([]string{"check", "--json"}, flags...)...).s)
}

func (w *world) listed(report gjson.Result, path string) text { return text{w.t, report.Get(path).Raw} }

// spoil runs SQL on the store, on whichever engine that is.
func (w *world) spoil(statements string) {
	w.t.Helper()
	if i := slices.IndexFunc(w.env, func(v string) bool { return strings.HasPrefix(v, "BATON_DATABASE_URL=") }); i >= 0 {
		conn, err := pgconn.Connect(w.t.Context(), strings.TrimPrefix(w.env[i], "BATON_DATABASE_URL="))
		w.check(err)
		w.check(conn.Exec(w.t.Context(), statements).Close())
		w.check(conn.Close(w.t.Context()))
		return
	}
	w.check(w.sql(statements).Close())
}

func of(c *chat) string {
	return " session = (SELECT id FROM sessions WHERE native_id = '" + c.id + "')"
}

// damage is something that a repair can undo, and the part that check is to name.
type damage struct{ name, part, statements string }

func (h *everything) damages() []damage {
	const cut = "data = substr(data, 1, 40)"
	return []damage{
		{"a torn block", "archive", "UPDATE blocks SET " + cut + " WHERE" + of(h.retried)},
		{"a missing block with forgotten events", "archive", "DELETE FROM blocks WHERE" + of(h.parked)},
		{"another session's block", "archive", "UPDATE blocks SET data = (SELECT data FROM blocks WHERE" + of(h.parked) + ") WHERE" + of(h.retried)},
		{"a missing event", "archive", "DELETE FROM events WHERE seq = 3 AND" + of(h.retried)},
		{"an event on another branch", "archive", "UPDATE events SET branch = 'other' WHERE seq = 2 AND" + of(h.retried)},
		{"a short session", "archive", "UPDATE sessions SET last_seq = 2 WHERE native_id = '" + h.retried.id + "'"},
		{"a missing session", "rows", "DELETE FROM sessions WHERE native_id = '" + h.retried.id + "'"},
		{"a torn digest", "digest", "UPDATE digests SET " + cut + " WHERE" + of(h.parked)},
		{"another session's digest", "digest", "UPDATE digests SET data = (SELECT data FROM digests WHERE" + of(h.retried) + ") WHERE" + of(h.parked)},
		{"a reworded snapshot", "snapshot", "UPDATE snapshots SET work = replace(work, 'parked', 'dumped')"},
		{"a torn snapshot", "snapshot", "UPDATE snapshots SET work = substr(work, 1, 40) WHERE" + of(h.parked)},
		{"a missing snapshot", "snapshot", "DELETE FROM snapshots WHERE" + of(h.parked)},
		{"a torn episode", "episode", "UPDATE episodes SET " + cut + " WHERE id = (SELECT max(id) FROM episodes WHERE" + of(h.parked) + ")"},
		{"a misfiled memory", "memory", "UPDATE memories SET status = 'rejected' WHERE id = '" + h.memory + "'"},
		{"a torn list of files", "snapshot", "UPDATE sessions SET files = substr(files, 2)"},
		{"a torn tombstone", "tombstone", "UPDATE tombstones SET mark = substr(mark, 1, 3) WHERE kind = 'secret'"},
		{"lost tombstones", "tombstone", "DELETE FROM tombstones WHERE kind = 'session'"},
	}
}

// essence is what a repair must leave as it was.
func (w *world) essence() string {
	return w.exported("about", "event", "work", "memory", "strike", "memo") + w.baton("search", "--json", "--all", "--layer", "artifact", "dead_letters backoffSchedule").s
}

func (h *everything) survives(damages []damage, putBack func()) {
	before := h.essence()
	for _, d := range damages {
		h.t.Log("=== " + d.name)
		putBack()
		h.spoil(d.statements)
		h.listed(h.checked(1), "problems.#.part").has(d.part)
		h.listed(h.checked(0, "--repair"), "repaired.#.part").has(d.part)
		h.sameLines(d.name, h.essence(), before)
	}
}

func TestCheckFindsAndRepairsDamage(t *testing.T) {
	h := newWorld(t).someOfEverything()
	h.baton("check").has("All is sound")
	h.other.isSound()
	putBack := h.keep(string(h.home), h.folder())
	h.survives(append(h.damages(),
		damage{"a missing page", "index", "DELETE FROM pages WHERE rowid = (SELECT max(rowid) FROM pages)"},
		damage{"another word's postings", "index", "UPDATE pages SET data = CAST(replace(data, 'fortnight', 'fortnighu') AS BLOB)"},
		damage{"a misfiled page", "index", "UPDATE pages SET last_term = '0' || last_term"},
		damage{"wrong counts", "index", "UPDATE segments SET words = words + 1000"},
		damage{"a dropped table", "database", "DROP TABLE pages"},
		damage{"a renamed column", "database", "ALTER TABLE sessions RENAME COLUMN title TO tytle"},
		damage{"text for a number", "database", "UPDATE blocks SET first_seq = 'x' WHERE" + of(h.retried)},
		damage{"a torn vector", "vector", "UPDATE vectors SET data = substr(data, 2) WHERE dimensions > 0"},
	), putBack)

	for _, statements := range []string{
		"UPDATE records SET payload = replace(payload, 'by year', 'by whim')",
		"UPDATE records SET payload = replace(payload, 'pnpm', 'yarn')",
		"UPDATE links SET head = replace(head, '\"report\"', '\"review\"')",
		"DELETE FROM links WHERE id = (SELECT min(id) FROM links WHERE kind = 'memory')",
		"UPDATE links SET tip = FALSE",
	} {
		putBack()
		h.spoil(statements)
		h.listed(h.checked(1), "problems.#.part").has("sync")
		h.checked(0, "--repair")
		h.tries(0, "", "sync").lacks("refused")
		h.isSound()
		h.memories().has("by year", pnpmRule).lacks("whim", "yarn")
	}

	putBack()
	h.spoil("UPDATE memories SET memory = substr(memory, 1, 20)")
	h.tries(1, "", "memories").has("damaged", "baton check --repair")
	report := h.checked(1, "--repair")
	h.listed(report, "repaired").has(h.memory)
	h.listed(report, "lost").lacks(h.memory).has("mem-") // a proposal has not travelled
	h.baton("sync")
	h.memories().has("by year", pnpmRule)
}

func TestCheckFindsAndRepairsDamageOnPostgreSQL(t *testing.T) {
	h := newWorld(t).someOfEverything()
	path, _ := h.exportTo("export.jsonl")
	h.world = h.elsewhere("served").with("BATON_DATABASE_URL=" + pgtest.Database(t))
	h.baton("import", path)
	h.baton("check").has("All is sound")
	damages := h.damages()
	h.survives([]damage{
		damages[0], damages[3], damages[8], damages[9],
		{"missing postings", "index", "DELETE FROM documents WHERE terms @@ 'fortnight'"},
		{"wrong postings", "index", "UPDATE documents SET terms = terms || 'walrus:1' WHERE number = 2"},
	}, func() {})
	h.tries(1, "", "backup", h.path("copy.db")).has("pg_dump")
	h.retain("days = 30")
	h.baton("prune").has("removed the events")
	h.isSound()
}

func TestABadBlockStopsNothingElseAndWhatIsLostIsNamed(t *testing.T) {
	w := newWorld(t)
	c := w.start().ask(retryTask).edit("send.go").reply("Deliveries now retry, with the key " + forgottenSecret + ".")
	c.ask(parkTask).edit("dead.go").reply("Failed deliveries are now parked.")
	w.spoil("UPDATE blocks SET data = substr(data, 1, 30) WHERE first_seq <= 4 AND last_seq >= 4; UPDATE digests SET data = x'00'")
	w.tries(0, "", "search", "deliveries").has("parked", "baton check --repair")
	w.baton("show", c.id).has(parkTask, "baton check --repair")
	w.baton("why", "dead.go").has(c.id, "baton check --repair")
	w.tries(1, "", "export").has("dead_letters", "baton check --repair")
	w.tries(1, "", "forget", "--dry-run", "--secret", forgottenSecret).has("baton check --repair")
	w.baton("retro", "--dry-run").has(c.id, "baton check --repair")
	c.ask("Add a replay command.").edit("replay.go").reply("Added the replay command.").end()
	w.start().told.has("replay")

	putBack := w.keep(string(w.home))
	w.baton("check", "--repair").has("read again from " + c.transcript)
	w.baton("search", "endpoint").has(c.id)

	putBack()
	w.check(os.Remove(c.transcript))
	report := w.checked(1, "--repair")
	w.listed(report, "lost.#.outcome").has("4 events lost", c.id+":3-6")
	w.elsewhereWith("original", report.Get("kept").Str).tries(1, "", "check").has("cannot be read")
	w.baton("check").has("All is sound", "4 lost to damage")
	w.tries(1, "", "show", c.id+":4").has("lost to damage")
	w.baton("show", c.id).has(parkTask, "lost to damage")
}

// elsewhereWith returns the world with another home, whose store is a copy of a file.
func (w *world) elsewhereWith(name, file string) *world {
	w.t.Helper()
	data, err := os.ReadFile(file)
	w.check(err)
	view := w.elsewhere(name)
	w.check(os.RemoveAll(string(view.home)))
	w.write(view.home.Database(), string(data))
	return view
}

func TestADamagedFileIsSalvagedAndKept(t *testing.T) {
	const page = 4096
	h := newWorld(t).someOfEverything()
	said := func() string {
		lines := slices.DeleteFunc(strings.Split(h.exported("event"), "\n"), func(line string) bool {
			return !strings.Contains(line, h.retried.id) && !strings.Contains(line, h.parked.id)
		})
		for i, line := range lines {
			lines[i] = gjson.Get(line, "event.id").Str + gjson.Get(line, "event.text").Str
		}
		slices.Sort(lines)
		return strings.Join(lines, "\n")
	}
	whole, events := h.exported(), said()
	h.check(h.sql("PRAGMA wal_checkpoint(TRUNCATE)").Close())
	sound, err := os.ReadFile(h.home.Database())
	h.check(err)
	putBack := h.keep(string(h.home))
	salvaged := func(name string, damaged []byte) gjson.Result {
		t.Log("=== " + name)
		putBack()
		h.write(h.home.Database(), string(damaged))
		out, _ := h.command("baton", "check", "--repair", "--json").Output() // it fails if anything may be lost
		t.Logf("%s", out)
		report := gjson.ParseBytes(out)
		if kept, _ := os.ReadFile(report.Get("kept").Str); len(report.Get("repaired").Array()) > 0 && !bytes.Equal(kept, damaged) && report.Get("repaired.0.part").Str == "database" {
			t.Errorf("%s: the original was not kept", name)
		}
		h.isSound()
		h.baton("import")
		h.sameLines(name, said(), events)
		text{t, h.exported()}.lacks(forgottenSecret, forgottenMessage, "marmoset")
		return report
	}
	overwritten := func(from, to int) []byte {
		return slices.Concat(sound[:from], bytes.Repeat([]byte{0xA5}, to-from), sound[to:])
	}

	h.write(h.home.Database(), string(overwritten(0, 100)))
	h.tries(1, "", "log").has("baton check --repair")
	h.tries(1, "", "doctor").has("baton check --repair")
	h.listed(h.checked(1), "problems.#.part").has("database")
	for name, damaged := range map[string][]byte{"the header": overwritten(0, 100), "the first page": overwritten(0, page)} {
		h.listed(salvaged(name, damaged), "lost").hasTimes(1, "[]")
		h.sameLines(name, h.exported(), whole)
	}
	salvaged("half", sound[:len(sound)/2])
	h.listed(salvaged("nothing", nil), "lost").has("may be missing", "memories and proposals")
	at := 0
	for !bytes.Contains(sound[at:at+page], []byte(`{"id":"`+h.memory)) || bytes.Contains(sound[at:at+page], []byte(`"salt"`)) {
		at += page
	}
	h.listed(salvaged("the memories", overwritten(at, at+page)), "lost").has(h.memory)
	random := rand.New(rand.NewPCG(12, 1))
	for range tornPages {
		at := random.IntN(len(sound)/page) * page
		salvaged("a page", overwritten(at, at+page))
	}
}

func TestADamagedCopyIsNotServedAndADamagedEntryStopsNoOther(t *testing.T) {
	w := newWorld(t)
	w.commitRetries()
	copies, err := filepath.Glob(filepath.Join(w.home.Handoffs(), "*", "*"))
	w.check(err)
	for _, path := range copies {
		data, err := os.ReadFile(path)
		w.check(err)
		w.write(path, strings.ReplaceAll(string(data), "exponential", "preposterous"))
	}
	w.listed(w.checked(1), "problems.#.part").hasTimes(len(copies), "copy")
	w.start().told.has("exponential").lacks("preposterous")
	w.checked(0, "--repair")

	missed := w.in(w.path("other")).past(1).work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.write(filepath.Join(w.home.Spool(), "1-1.entry"), "")
	w.check(os.Mkdir(filepath.Join(w.home.Spool(), "2-1.entry"), 0o700))
	w.start().work("Rename the config.", "config.go", "Renamed it.")
	w.tries(0, "", "log", "--all").has("Rename the config", "baton check --repair").lacks(missed.id)
	w.tries(1, "", "doctor").has("1-1.entry", "baton check --repair")
	w.listed(w.checked(1), "problems.#.ref").has("1-1.entry", "2-1.entry")
	w.checked(0, "--repair")
	w.tries(0, "", "log", "--all").has(missed.id).lacks("baton check")
}

func TestCheckMakesNoStore(t *testing.T) {
	w := newWorld(t)
	w.baton("check", "--json").has(`"ok": true`, `"problems": []`)
	if _, err := os.Stat(string(w.home)); err == nil {
		t.Error("the home was made")
	}
}
