//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func (w *world) retain(settings string) {
	w.write(filepath.Join(string(w.home), "config.toml"), "[retention]\n"+settings)
}

func TestOldEventsGoAndTheirSummariesStay(t *testing.T) {
	w := newWorld(t)
	old := w.past(longAgo).ask(retryTask).call("Bash", object{"command": "make"}).result(plantedOutput).edit("send.go").
		reply("Deliveries now retry with the key " + forgottenSecret + ".\n\n" + retryDecision)
	w.baton("import")
	memory := gjson.Get(old.shell().baton("remember", "--json", "Webhook delivery must retry when the endpoint is down.").s, "id").Str
	w.baton("promote", memory)
	w.git("switch", "--create", "parking")
	needed := w.past(longAgo).work(parkTask, "dead.go", "Failed deliveries are now parked.")
	w.git("switch", "main")
	w.past(time.Hour).work("Translate the invoice footer into Dutch.", "invoice.html", "The footer is now Dutch.")
	w.baton("import")
	w.baton("prune").has("kept for good")
	handoff, log := w.baton("handoff", "--branch", "parking").s, w.baton("log").s

	w.retain("days = -1")
	w.tries(1, "", "prune").has("retention.days")
	w.retain("days = 90")
	w.baton("prune", "--dry-run").has(old.id).lacks(needed.id)
	w.stillStores(plantedOutput)
	w.start().end()
	w.hasErased(plantedOutput)
	w.isSound()
	w.sameLines("the handoff", w.baton("handoff", "--branch", "parking").s, handoff)
	w.sameLines("the log", w.baton("log").s, log)
	w.baton("show", needed.id+":1").has(parkTask)
	w.baton("show", old.id).has("exponential backoff", "removed by the retention settings")
	w.tries(1, "", "show", old.id+":3").has("removed by the retention settings")
	w.baton("show", memory).has("must retry", "Its evidence is gone")
	w.baton("search", "exponential").has(old.id)
	w.baton("why", "send.go").has(old.id, "no longer in the archive")
	w.baton("stats").has("kept for 90 days", "1 session", "6 removed")
	w.baton("init", "--yes")
	w.baton("doctor").has("kept for 90 days", "6 removed")

	// Neither a moved transcript nor a fork brings them back, and a resumed session is captured.
	w.retain("")
	w.check(os.Rename(old.transcript, old.transcript+".jsonl"))
	old.transcript += ".jsonl"
	old.forked()
	w.baton("import")
	w.hasErased(plantedOutput)
	putBack := w.keep(string(w.home))
	w.baton("forget", "--yes", forgottenSecret)
	w.hasErased(forgottenSecret)
	w.baton("memories").has("must retry")
	w.isSound()
	putBack()
	old.age = 0
	old.restart("resume").work("Add jitter to the retries.", "jitter.go", "Added jitter.")
	w.baton("show", old.id).has("Added jitter", "removed by the retention settings")
	w.isSound()
}

func TestTheCapShrinksTheFileFromTheOldestOn(t *testing.T) {
	w := newWorld(t)
	chats := w.history(10, 30)
	running := chats[1]
	running.age = 0
	running.restart("resume")
	w.baton("import")
	w.remember(pnpmRule)
	size := func() float64 {
		info, err := os.Stat(w.home.Database())
		w.check(err)
		return float64(info.Size()) / 1e6
	}
	limit := size() * 0.8
	w.retain(fmt.Sprint("max_mb = ", limit))
	gone := text{t, gjson.Get(w.baton("prune", "--json").s, "sessions.#.session").Raw}
	if gone.has(chats[0].id, chats[2].id).lacks(running.id, chats[8].id, chats[9].id); size() > limit {
		t.Errorf("the store has %g MB, and the cap is %g", size(), limit)
	}
	w.baton("prune").has("Nothing is due")

	w.retain("max_mb = 0.01")
	w.tries(0, "", "import").has("above its cap")
	w.tries(1, "", "doctor").has("above its cap", "max_mb")
	w.baton("show", running.id+":2-9").lacks("no longer")
	w.baton("show", chats[9].id+":2-9").lacks("no longer")
	w.memories().has(pnpmRule)
	w.isSound()
}

func TestRetentionStaysOnItsDevice(t *testing.T) {
	_, laptop, desktop := pairedPair(t, "--snapshots", "all")
	old := laptop.past(longAgo).ask(retryTask).call("Bash", object{"command": "make"}).result(plantedOutput).edit("send.go").reply("Deliveries now retry.")
	laptop.past(time.Hour).work("Translate the invoice footer into Dutch.", "invoice.html", "The footer is now Dutch.")
	laptop.baton("import")
	laptop.baton("share", "--transcripts", old.id)
	syncAll(laptop, desktop)
	before := desktop.exported()
	laptop.retain("days = 30")
	laptop.baton("prune").has("1 session")
	syncAll(laptop, desktop, laptop)
	desktop.sameLines("the desktop", desktop.exported(), before)
	desktop.baton("search", plantedOutput).has(old.id)
	laptop.baton("search", plantedOutput).isEmpty()
}
