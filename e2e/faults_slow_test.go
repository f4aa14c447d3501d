//go:build unix && slow

package e2e_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const (
	killsEach, fullDisksEach = 40, 8
	historySessions          = 12
	turnsAtOnce              = 8
	tornPages                = 30
)

func TestAKillBetweenTheCommitsOfALongImportLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	// Each transcript is read in several pieces, and all of them are stored in several transactions.
	const sessions, calls, kills = 3, 5000, 10
	for name, prepare := range map[string]func(*world) job{
		"transcripts": func(w *world) job { return storing(w, "import") },
		"an export": func(w *world) job {
			w.baton("import")
			path, _ := w.exportTo("export.jsonl")
			return storing(w.elsewhere("imported"), "import", path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for _, c := range w.history(sessions, 1) {
				c.ask("Look through the logs.")
				for i := range calls {
					c.call("Bash", object{"command": "grep " + word(i)}).result(strings.Repeat(word(i)+" ", 150))
				}
				c.reply("I found nothing.")
			}
			j, left := prepare(w), map[int64]int{}
			events := func() int64 { return gjson.Get(j.run(j.command("baton", "check", "--json")), "events").Int() }
			j.survivesKills(kills, 0, func() { left[events()]++ })
			whole := events()
			t.Logf("of %d events, the kills left: %v", whole, left)
			if !slices.ContainsFunc(slices.Collect(maps.Keys(left)), func(n int64) bool { return 0 < n && n < whole }) {
				t.Error("none landed between two commits")
			}
		})
	}
}
