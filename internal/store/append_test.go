package store

import (
	"errors"
	"fmt"
	"testing"

	"github.com/baton/baton/session"
)

func prompts(from, to int) (events []session.Event) {
	for seq := from; seq <= to; seq++ {
		events = append(events, session.Event{ID: fmt.Sprint("m", seq), Seq: seq, Kind: session.Prompt, Text: fmt.Sprint("glaze ", seq), Place: shop})
	}
	return events
}

func TestWhatIsAppendedAsideIsCommittedOrLostWithItsTransaction(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "kiln", shop, 1)
		r.LastSeq = 3
		appendAll := func(tx *Tx) error {
			return errors.Join(tx.SaveSession(ctx, &r), tx.AppendAside(ctx, r, prompts(1, 1)), tx.StartAside(ctx),
				tx.AppendAside(ctx, r, prompts(2, 2)), tx.EndSegment(ctx), tx.AppendAside(ctx, r, prompts(3, 3)), tx.StartAside(ctx))
		}
		failure := errors.New("failure")
		if err := s.Update(ctx, func(tx *Tx) error { return errors.Join(appendAll(tx), failure) }); !errors.Is(err, failure) {
			t.Fatal(err)
		}
		update(t, s, appendAll)
		lists(t, "texts", textsOf(t, s, r), itself, "glaze 1", "glaze 2", "glaze 3")
		same(t, "documents", must(s.Totals(ctx)).Documents, 3)
		same(t, "postings", postingsOf(t, s, "glaze"), []string{"glaze: 1 × 1", "glaze: 2 × 1", "glaze: 3 × 1"})
	})
}

func TestRememberingIdentitiesMissesNoneThatIsStored(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "kiln", shop, 1)
		update(t, s, func(tx *Tx) error { return tx.Append(ctx, r, prompts(1, 2)) })
		defer must(s.RememberIdentities(ctx))()
		update(t, s, func(tx *Tx) error { return tx.Append(ctx, r, prompts(3, 4)) })
		update(t, s, func(tx *Tx) error {
			unseen, original, err := tx.Unseen(ctx, keyOf("fork"), append(prompts(1, 5), prompts(5, 6)...))
			lists(t, "unseen", unseen, func(e session.Event) string { return e.ID }, "m5", "m6")
			same(t, "the original", original, "kiln")
			return err
		})
	})
}
