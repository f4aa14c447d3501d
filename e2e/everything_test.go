//go:build unix

package e2e_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model/modeltest"
)

const (
	longAgo = 400 * 24 * time.Hour
	// These are forgotten in a history with some of everything.
	forgottenSecret  = "zebra-7731-kiwi"
	forgottenMessage = "The quokka token is lost."
)

// everything is a history with some of all that a store holds. Its first two sessions are long past.
type everything struct {
	*world
	other                 *world
	retried, parked, live *chat
	memory                string
}

// someOfEverything uses only what every baton since store format 8 has.
func (w *world) someOfEverything() *everything {
	w.t.Helper()
	h := &everything{world: w.device("laptop"), other: w.device("desktop")}
	w = h.world
	h.other.join(w.invite("--snapshots", "all", "--folder", w.folder()))
	h.other.git("switch", "--create", "invoices")
	h.other.past(longAgo).work("Translate the invoice footer into Dutch.", "invoice.html", "The footer is now Dutch.")
	h.other.baton("import")
	h.other.remember("Invoices are numbered by year.")
	syncAll(w, h.other, w)

	h.retried = w.past(longAgo).titled("Webhook retries").ask(retryTask).edit("send.go").
		fails("go test ./...", "send.go:12:2: undefined: backoffSchedule").edit("backoff.go").passes("go test ./...").
		commit(retryCommit).reply("Deliveries now retry.\n\n" + retryDecision)
	h.parked = w.past(longAgo-time.Hour).ask(forgottenMessage).reply("Noted.").
		work(parkTask+" The key is "+forgottenSecret+".", "dead.go", "Failed deliveries are now parked.\n\nNext: add a replay command.")
	w.baton("import")
	w.importTalk("talk", []string{"How do the lighthouse keepers rotate?", "They change every fortnight."}, []string{"Who feeds the marmoset?", "The keeper does."})
	w.git("switch", "--create", "logging")
	h.live = w.start().ask("Never log the payloads.").edit("log.go")
	h.live.shell().baton("remember", "Payloads are never logged.")
	h.live.reply("Removed the logging.").end()
	w.git("switch", "main")

	h.memory = w.remember(pnpmRule)
	w.baton("strike", "add a replay command")
	w.baton("drop", "talk1")
	w.baton("forget", "--yes", "talk2")
	w.baton("forget", "--yes", h.parked.id+":1")
	w.baton("forget", "--yes", "--secret", forgottenSecret)
	w.baton("promote", h.parked.id)
	modelled, _ := w.withModel("ollama", "", retryWriteUp())
	modelled.baton("close", h.retried.id)
	w.check(os.Remove(filepath.Join(string(w.home), "config.toml")))
	advised := w.with("OLLAMA_ENDPOINT=" + modeltest.New(w.t, modeltest.Answer{Text: "Adopt the outbox pattern."}).URL)
	advised.baton("consult", "end", advised.consult("cto", "How should deliveries be queued?"))
	advised.baton("consult", "decide", "cto", "Deliveries go through an outbox.")
	w.with("BATON_EMBED=ollama/tiny", "OLLAMA_ENDPOINT="+newEmbedder(w.t).URL).baton("embed")
	w.start().end()
	syncAll(w, h.other)
	return h
}

// elsewhere returns the world with another home for baton.
func (w *world) elsewhere(name string) *world {
	view := w.with("BATON_HOME=" + w.path(name))
	view.home = config.Home(w.path(name))
	return view
}

// keep copies some folders as they are now, and returns what puts them back.
func (w *world) keep(folders ...string) (putBack func()) {
	copies := w.t.TempDir()
	for _, folder := range folders {
		w.check(errors.Join(os.MkdirAll(folder, 0o700), os.MkdirAll(filepath.Join(copies, folder), 0o700)))
		w.copyFolder(folder, filepath.Join(copies, folder))
	}
	return func() {
		for _, folder := range folders {
			entries, err := os.ReadDir(folder) // the folder itself may be a mount point
			w.check(err)
			for _, entry := range entries {
				w.check(os.RemoveAll(filepath.Join(folder, entry.Name())))
			}
			w.copyFolder(filepath.Join(copies, folder), folder)
		}
	}
}

// isSound fails the test unless check finds nothing.
func (w *world) isSound() {
	w.t.Helper()
	w.run(w.command("baton", "check"))
}

var ownNumbers = regexp.MustCompile(`"(number|episode)":\d+,?`)

// exported returns the lines of an export that are of some types, or with none all, without what each store numbers for itself.
func (w *world) exported(types ...string) string {
	w.t.Helper()
	var kept strings.Builder
	for line := range strings.Lines(w.run(w.command("baton", "export", "--all"))) {
		if len(types) == 0 || strings.Contains(" "+strings.Join(types, " ")+" ", " "+gjson.Get(line, "type").Str+" ") {
			kept.WriteString(ownNumbers.ReplaceAllString(line, ""))
		}
	}
	return kept.String()
}

// sameLines fails the test at the first line in which two texts differ.
func (w *world) sameLines(what, got, want string) {
	w.t.Helper()
	gotLines, wantLines := strings.Split(got+"(the end)", "\n"), strings.Split(want+"(the end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			w.t.Fatalf("%s: line %d of %d is\n%.1500s\nand should be, of %d,\n%.1500s", what, i+1, len(gotLines), gotLines[i], len(wantLines), wantLines[i])
		}
	}
}
