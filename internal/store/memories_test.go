package store

import (
	"errors"
	"testing"
	"time"

	"github.com/baton/baton/session"
)

func memoryID(m session.Memory) string { return m.ID }
func strikeID(s session.Strike) string { return s.ID }

func TestMemoriesHoldInTheirProjectOrEverywhere(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		update(t, s, func(tx *Tx) (err error) {
			for id, project := range map[string]string{"b": "shop", "C": "shop", "a": "", "d": "blog"} {
				err = errors.Join(err, tx.SaveMemory(ctx, session.Memory{ID: id, Project: project, Audience: session.OwnerOnly, Status: session.Proposed, Proposed: minute(1)}))
			}
			return err
		})
		lists(t, "proposed", must(s.Memories(ctx, inShop, session.Proposed)), memoryID, "C", "a", "b")
		promoted := session.Memory{ID: "b", Project: "shop", Audience: session.OwnerOnly, Status: session.Promoted, Text: "a\x00b", Reviewed: minute(2)}
		update(t, s, func(tx *Tx) error { return tx.SaveMemory(ctx, promoted) })
		same(t, "one", must(s.Memory(ctx, inShop, "b")), promoted)
		lists(t, "all", must(s.Memories(ctx, inShop, "")), memoryID, "b", "C", "a")
		lists(t, "a contact's", must(s.Memories(ctx, Scope{AllProjects: true, Audience: "contact:1"}, "")), memoryID)
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.Withdraw(ctx, MemoryRecord, "b"), tx.Withdraw(ctx, MemoryRecord, "a"))
		})
		lists(t, "not withdrawn", must(s.MemoriesNamed(ctx, []string{"d", "b", "a", "C"})), memoryID, "C", "a", "d")
	})
}

func TestStrikesAndReviewsAreKept(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, r := t.Context(), add(t, s, "one", shop, 1)
		first := session.Strike{ID: "z", Project: "shop", Audience: session.OwnerOnly, Time: minute(1), By: "Ann", Sessions: []session.Key{r.Key}}
		second, review := session.Strike{ID: "a", Audience: session.OwnerOnly, Time: minute(2)}, session.Review{Reviewer: "Bo", Time: minute(3), Items: []string{"i"}}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveStrike(ctx, first), tx.RestoreStrike(ctx, second), tx.RestoreStrike(ctx, session.Strike{ID: "z"}),
				tx.SaveReview(ctx, r, session.Review{Reviewer: "Ann"}), tx.SaveReview(ctx, r, review))
		})
		same(t, "strikes", must(s.Strikes(ctx, inShop)), []session.Strike{first, second})
		same(t, "the review", must(s.ReviewOf(ctx, r)), review)
		lists(t, "to outline", must(s.SessionsAt(ctx, Archived)), idOf, "one")
		update(t, s, func(tx *Tx) error { return tx.Withdraw(ctx, StrikeRecord, "z") })
		lists(t, "not withdrawn", must(s.StrikesNamed(ctx, []string{"z", "a"})), strikeID, "a")
	})
}

func TestConsultationsAndMemosAreKeptByProject(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		decision := session.Memo{Project: "shop", Audience: session.OwnerOnly, Role: "cto", Subject: "first"}
		later, message := decision, decision
		later.Subject, message.Subject, message.To = "second", "hello", "cfo"
		update(t, s, func(tx *Tx) (err error) {
			for i, id := range []string{"idle", "busy", "ended", "busy"} {
				err = errors.Join(err, tx.SaveConsultation(ctx, session.Consultation{ID: id, Place: shop, Active: minute(i)}))
			}
			return errors.Join(err, tx.DeleteConsultation(ctx, "ended"), tx.AddMemo(ctx, decision), tx.AddMemo(ctx, later), tx.AddMemo(ctx, decision), tx.AddMemo(ctx, message))
		})
		id := func(c session.Consultation) string { return c.ID }
		lists(t, "live", must(s.Consultations(ctx, inShop, time.Time{})), id, "busy", "idle")
		lists(t, "idle", must(s.Consultations(ctx, inShop, minute(2))), id, "idle")
		same(t, "last active", must(s.Consultation(ctx, inShop, "busy")).Active, minute(3))
		same(t, "decisions", must(s.Decisions(ctx, inShop, "cto", 5)), []session.Memo{later, decision})
		same(t, "messages", must(s.Messages(ctx, inShop, "cfo", 5)), []session.Memo{message})
		erase(t, s, func(er *Eraser) error { return er.RemoveMemo(ctx, must(er.Memos(ctx, inShop))[0].Row) })
		lists(t, "memos", must(s.Memos(ctx, inShop)), func(m StoredMemo) string { return m.Subject }, "second", "hello")
	})
}
