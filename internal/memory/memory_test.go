package memory_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

var (
	start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	shop  = store.Scope{Projects: []string{"shop"}, Audience: session.OwnerOnly}
	sam   = memory.Reviewer{Name: "Sam", Now: start}
)

var errUndo = errors.New("undo")

// inStore runs body in a transaction that is then rolled back.
func inStore(t *testing.T) func(body func(*store.Tx)) {
	s, err := store.OpenFile(t.Context(), filepath.Join(t.TempDir(), "baton.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return func(body func(*store.Tx)) {
		if err := s.Update(t.Context(), func(tx *store.Tx) error { body(tx); return errUndo }); !errors.Is(err, errUndo) {
			t.Fatal(err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func offer(text, from string) session.Memory {
	return session.Memory{Text: text, Project: "shop", Audience: session.OwnerOnly, Author: "codex", Sources: []session.Source{{Key: session.Key{Agent: "codex", ID: from}}}}
}

func TestAProposalExpiresUntilItHasNewEvidence(t *testing.T) {
	inStore(t)(func(tx *store.Tx) {
		ctx, late := t.Context(), start.Add(memory.WaitsFor+time.Second)
		waiting := func(now time.Time) int { return len(must(memory.Waiting(ctx, tx.Reader, shop, now))) }
		must(memory.Propose(ctx, tx, offer("Use pnpm.", "a"), start))
		if waiting(start.Add(memory.WaitsFor)) != 1 || waiting(late) != 0 {
			t.Error("it does not expire at its boundary")
		}
		if must(memory.Propose(ctx, tx, offer("Use pnpm.", "a"), late)); waiting(late) != 0 {
			t.Error("the same evidence brought it back")
		}
		if again := must(memory.Propose(ctx, tx, offer("Always use pnpm", "b"), late)); waiting(late) != 1 || len(again.Sources) != 2 {
			t.Errorf("new evidence did not renew it: %+v", again)
		}
	})
}

func TestProposalsCannotPileUp(t *testing.T) {
	inStore(t)(func(tx *store.Tx) {
		var err error
		n := 0
		for ; err == nil && n < 100; n++ {
			_, err = memory.Propose(t.Context(), tx, offer(fmt.Sprintf("Shard %d is read-only.", n), "a"), start)
		}
		if n != 51 || !errors.Is(err, memory.ErrDeclined) {
			t.Errorf("proposal %d got %v", n, err)
		}
	})
}

func TestTheMostRelevantMemoriesFitTheBudget(t *testing.T) {
	inStore(t)(func(tx *store.Tx) {
		ctx := t.Context()
		must(sam.Remember(ctx, tx, offer("Webhook signatures are checked with the previous key too.", "a")))
		for n := range 80 {
			later := memory.Reviewer{Name: "Sam", Now: start.Add(time.Duration(n+1) * time.Hour)}
			must(later.Remember(ctx, tx, offer(fmt.Sprintf("Report %d is owned by the finance team.", n), "a")))
		}
		brief := must(memory.Brief(ctx, tx.Reader, shop, "codex", "Retry webhook deliveries", 6000))
		shown := strings.Count(brief, "\n- ")
		if len(brief) > memory.Budget || !strings.Contains(brief, "Webhook signatures") || !strings.Contains(brief, fmt.Sprintf("(%d more", 81-shown)) {
			t.Errorf("%d bytes:\n%s", len(brief), brief)
		}
	})
}

func TestOnlyWhatAPersonPromotedIsEverTold(t *testing.T) {
	texts := []string{"Use pnpm.", "Never use pnpm.", "Use pnpm, not npm.", "Indent with 2 spaces.", "Indent with 4 spaces.", "Sign every commit."}
	run := inStore(t)
	property.Check(t, func(r *rapid.T) {
		run(func(tx *store.Tx) {
			ctx, approved, rejected := t.Context(), map[string]bool{}, map[string]bool{}
			for step := range rapid.IntRange(1, 12).Draw(r, "steps") {
				text := rapid.SampledFrom(texts).Draw(r, "text")
				o, err := memory.Propose(ctx, tx, offer(text, fmt.Sprint(step)), start)
				if declined := errors.Is(err, memory.ErrDeclined); declined || o.Status != session.Proposed {
					continue
				} else if err != nil || rejected[text] {
					r.Fatalf("%q was proposed (%v), and had been rejected: %v", text, err, rejected[text])
				}
				switch rapid.IntRange(0, 2).Draw(r, "ruling") {
				case 0:
					approved[must(sam.Promote(ctx, tx, o.Memory, memory.Terms{TakeOffer: true})).Text] = true
				case 1:
					rejected[must(sam.Reject(ctx, tx, o.Memory)).Text] = true
				}
			}
			told := strings.Split(must(memory.Brief(ctx, tx.Reader, shop, "codex", "", 6000)), "\n")
			for i, text := range texts {
				isTold := slices.Contains(told, "- "+text)
				if isTold && (!approved[text] || (i == 0 || i == 3) && slices.Contains(told, "- "+texts[i+1])) {
					r.Fatalf("%q is told, in %q", text, told)
				}
			}
		})
	})
}

func TestWhichSentencesOutlastTheTask(t *testing.T) {
	for sentence, want := range map[string]bool{
		"Always run make lint before you commit.":         true,
		"No, never push to main.":                         true,
		"From now on, write commit messages in English.":  true,
		"I prefer table tests over one function a case.":  true,
		"Remember to always sign the tags.":               true,
		"Don't ever edit the generated client.":           true,
		"That's the wrong tool, we always use pnpm here.": true,
		"Remember to update the changelog.":               false,
		"Don't touch the migrations.":                     false,
		"Never mind the warning.":                         false,
		"It always fails on the second run.":              false,
		"Always crashes when the cart is empty.":          false,
		"Never use that again.":                           false,
		"I prefer the second option.":                     false,
		"Always use the mock for now.":                    false,
		"Should we always use pnpm?":                      false,
		"Always happy to help!":                           false,
	} {
		if memory.IsLasting(sentence) != want {
			t.Errorf("%q: want %v", sentence, want)
		}
	}
}
