package digest_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/session"
)

var (
	scraps = []string{
		"", " ", "\n", "\n\n", "- ", "1. ", "## ", "**", "`", "```", ":", ". ", "?", "(", "—", "…", "好", "yes", "no", "hmm", "2", "go ahead", "commit",
		"Next: ", "Still open: ", "Added the code table", " because floats drift", " rather than cents", "Want me to fix it?", "Error: boom", "Never push",
		"Implement the following plan:", "{", "- [ ] ", "High: ", "cart.py", "; ", "[main 1a2b3c4] x", "https://example.com/pull/1", "FAIL",
	}
	commands = []string{
		"git commit -am x", "git commit --amend", "git commit", "git add", "git push", "git switch -c b", "git -C", "git", "git restore .", "git mv a b",
		"gh pr create --body 'x because y'", "gh pr", "go test ./...", "pytest | tail", "cd /tmp", "cd", "sed -i", "cat > a <<E\nx\nE", "'", "",
	}
	kinds = []session.Kind{
		session.Prompt, session.Prompt, session.Reply, session.Reply, session.Plan, session.Answer, session.Summary, session.Recap,
		session.Interrupt, session.Failure, session.Rewind, session.Result, session.Call,
	}
	outcomes = []session.Outcome{session.Succeeded, session.Succeeded, session.Failed, session.Refused, session.Running}
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// jumble returns a session that makes no sense. Some are long enough to be condensed.
func jumble(seed uint64) *script {
	random := rand.New(rand.NewPCG(seed, 0))
	text := func() string {
		var out strings.Builder
		for range random.IntN(9) {
			out.WriteString(pick(random, scraps...))
		}
		return out.String()
	}
	s, steps := &script{}, 1+random.IntN(25)
	if seed%100 == 0 {
		steps = 500
	}
	for range steps {
		switch random.IntN(12) {
		case 0, 1:
			s.start(pick(random, commands...)).result(pick(random, outcomes...), text())
		case 2:
			s.edit(pick(random, "a", "cart.py", "/elsewhere/b", ""))
		case 3:
			s.on(pick(random, "main", "b", "")).todos(session.Todo{Text: text(), Status: session.TodoPending})
		case 4:
			s.add(session.Observed, session.FromTool, "", nil)
			s.events[len(s.events)-1].Delta = &session.Delta{Moment: session.TurnEnded, Head: pick(random, "", "1a2b3c4d")}
		default:
			s.add(pick(random, kinds...), pick(random, session.FromOwner, session.FromAssistant), text(), nil)
		}
	}
	return s
}

func encode(t *testing.T, value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestStoringTheFoldAfterAnyEventChangesNothing(t *testing.T) {
	for seed := range uint64(300) {
		s, stored := jumble(seed), &digest.Digest{}
		for i, e := range s.events {
			if stored.Add(e); i > 60 && i%20 != 0 {
				continue
			}
			data := encode(t, stored)
			stored = &digest.Digest{}
			if err := json.Unmarshal(data, stored); err != nil {
				t.Fatal(err)
			}
		}
		out, _ := stored.Outline(session.Session{})
		if got, want := encode(t, out), encode(t, s.outline()); string(got) != string(want) {
			t.Fatalf("seed %d:\n%s\nwant:\n%s", seed, got, want)
		}
	}
}

func TestATrailOfAnySessionExplainsEachEditOnce(t *testing.T) {
	for seed := range uint64(300) {
		trail := digest.NewTrail(session.Key{})
		for _, e := range jumble(seed).events {
			trail.Add(e)
		}
		edits, commits := trail.Changes()
		told := 0
		for _, r := range trail.Explain(edits, commits, "") {
			told += len(r.Edits)
		}
		if told != len(edits) {
			t.Fatalf("seed %d: %d of %d edits are told", seed, told, len(edits))
		}
	}
}

func TestWhatADigestKnowsDoesNotChangeIt(t *testing.T) {
	known := 0
	for seed := range uint64(200) {
		d := &digest.Digest{}
		for _, e := range jumble(seed).events {
			if !d.Knows(e) {
				d.Add(e)
				continue
			}
			before := string(encode(t, d))
			if d.Add(e); string(encode(t, d)) != before {
				t.Fatalf("seed %d: event %d changed it", seed, e.Seq)
			}
			known++
		}
	}
	if known == 0 {
		t.Error("no event was known")
	}
}
