//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// spoken is one line of a history in the generic format.
type spoken struct {
	Source  string    `json:"source"`
	Session string    `json:"session"`
	ID      string    `json:"id"`
	Role    string    `json:"role"`
	Text    string    `json:"text"`
	Time    time.Time `json:"time"`
	Dir     string    `json:"cwd"`
	Branch  string    `json:"branch"`
	Tool    object    `json:"tool,omitempty"`
}

const plantedSecret = "WombatXylo9Quartz"

var nouns = strings.Fields("ledger webhook pelican cursor invoice tariff harbour lantern quorum saddle turbine walnut " + plantedSecret)

// randomHistory returns sessions that take each other up, decide, ask and are cut off.
func randomHistory(random *rand.Rand, dir string) (history []spoken) {
	noun := func() string { return nouns[random.IntN(len(nouns))] }
	at := time.Now().Add(-50 * time.Hour).Truncate(time.Second)
	for s := range 7 {
		branch := []string{"main", "feature"}[min(1, random.IntN(3))]
		say := func(role, text string, tool object) {
			at = at.Add(time.Second)
			history = append(history, spoken{"test", fmt.Sprint("s", s), fmt.Sprint("m", len(history)), role, text, at, dir, branch, tool})
		}
		for turn := range 1 + random.IntN(3) {
			if s > 0 && turn == 0 && random.IntN(2) == 0 {
				say("user", "continue", nil)
			} else {
				say("user", fmt.Sprintf("Make the %s work with the %s and the %s.", noun(), noun(), noun()), nil)
			}
			say("tool", "ok", object{"name": "edit", "edited": []string{noun() + ".go"}})
			if random.IntN(5) == 0 {
				break
			}
			say("assistant", fmt.Sprintf("The %s works now. We use a %s instead of a %s, because it is simpler. Should the %s go too?", noun(), noun(), noun(), noun()), nil)
		}
	}
	return history
}

func (w *world) importHistory(history []spoken) {
	w.t.Helper()
	var file strings.Builder
	for _, line := range history {
		w.check(json.NewEncoder(&file).Encode(line))
	}
	w.write(w.path("history.jsonl"), file.String())
	w.baton("import", w.path("history.jsonl"))
}

// account is all that a user can ask of a history, less the numbers of its events. Chunks are cut
// by those numbers, so hits are in the same order only if no session has a gap.
func (w *world) account(inOrder bool) (answers []string) {
	w.t.Helper()
	for _, branch := range []string{"main", "feature"} {
		answers = append(answers, w.baton("handoff", "--full", "--branch", branch).s, w.baton("handoff", "--history", "--branch", branch).s)
	}
	answers = append(answers, w.baton("log").s)
	for _, query := range []string{"ledger", "pelican cursor", "walnut turbine simpler", "wombat forgotten"} {
		var hits []string
		for _, hit := range gjson.Get(w.baton("search", "--json", "--limit", "200", query).s, "hits").Array() {
			hits = append(hits, hit.Get("[kind,session,snippet]").Raw)
		}
		if !inOrder {
			slices.Sort(hits)
		}
		answers = append(answers, strings.Join(hits, "\n"))
	}
	return answers
}

func TestForgettingEqualsNeverHavingImported(t *testing.T) {
	for seed := range uint64(9) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(seed, 4))
			w.git("branch", "feature")
			history := randomHistory(random, w.dir)
			w.importHistory(history)
			gapless := seed%3 != 1
			before := w.account(gapless)

			// Whatever is picked comes early, so that later sessions have built on it.
			picked := history[random.IntN(len(history)/2)]
			rest := slices.Clone(history)
			switch seed % 3 {
			case 0:
				w.baton("forget", "--yes", picked.Session)
				rest = slices.DeleteFunc(rest, func(line spoken) bool { return line.Session == picked.Session })
			case 1:
				w.baton("forget", "--yes", picked.ID)
				rest = slices.DeleteFunc(rest, func(line spoken) bool { return line.ID == picked.ID })
			case 2:
				w.baton("forget", "--yes", "--secret", plantedSecret)
				data, err := json.Marshal(rest)
				w.check(err)
				rest = nil
				w.check(json.Unmarshal([]byte(strings.ReplaceAll(string(data), plantedSecret, "[redacted:forgotten]")), &rest))
			}
			w.importHistory(slices.Concat(history[1:], history[:1]))
			got := w.account(gapless)

			fresh := w.with("BATON_HOME=" + w.path("fresh"))
			fresh.importHistory(rest)
			for i, want := range fresh.account(gapless) {
				if got[i] != want {
					t.Errorf("answer %d after forgetting:\n%s\nhad it never been imported:\n%s", i, got[i], want)
				}
			}
			if slices.Equal(before, got) {
				t.Error("forgetting changed nothing")
			}
		})
	}
}
