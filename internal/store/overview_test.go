package store

import (
	"errors"
	"testing"

	"github.com/baton/baton/session"
)

func TestMembersAreFoundByNameOrTokenAndReceiptsExpire(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		ann, revoked := Admission{session.Member{Name: "Ann"}, []byte{0, 0xff}}, Admission{session.Member{Name: "bo", Revoked: minute(1)}, []byte("new")}
		old, receipt := Receipt{ID: "old", Expires: minute(1)}, Receipt{ID: "r", Request: "q", Subject: "m", Expires: minute(3)}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveAdmission(ctx, Admission{revoked.Member, []byte("token")}), tx.SaveAdmission(ctx, revoked), tx.SaveAdmission(ctx, ann),
				tx.SaveReceipt(ctx, old, minute(0)), tx.SaveReceipt(ctx, receipt, minute(2)))
		})
		same(t, "members", must(s.Admissions(ctx)), []Admission{ann, revoked})
		same(t, "by name and token", []Admission{must(s.Admission(ctx, "ANN")), must(s.AdmissionOf(ctx, ann.TokenHash)), must(OrZero(s.AdmissionOf(ctx, []byte("token"))))}, []Admission{ann, ann, {}})
		same(t, "receipts", []Receipt{must(s.Receipt(ctx, "r", minute(2))), must(OrZero(s.Receipt(ctx, "r", minute(3)))), must(OrZero(s.Receipt(ctx, "old", minute(0))))}, []Receipt{receipt, {}, {}})
	})
}

func TestOverviewsAndInjectionsKeepToTheirScope(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		first, second := add(t, s, "run-1", shop, 1), add(t, s, "run-2", blog, 2)
		outline(t, s, first, session.Work{Objective: "Sell"}, shop)
		outline(t, s, second, session.Work{Objective: "Write"}, blog)
		told := session.Injection{Time: minute(1), Occasion: session.OnStart, Project: "shop", Audience: session.OwnerOnly, Text: "Hello"}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveInjection(ctx, first, told), tx.SaveInjection(ctx, first, told), tx.SaveMemory(ctx, session.Memory{ID: "m", Project: "idea", Audience: session.OwnerOnly}))
		})
		same(t, "projects", must(s.ProjectUses(ctx, Everywhere())), []ProjectUse{{"blog", 1, minute(2)}, {"shop", 1, minute(1)}, {Key: "idea"}})
		lists(t, "a branch's lines", must(s.IndexOf(ctx, Everywhere(), "generic", []string{"Draft"}, 5)), lineID, "run-2")
		same(t, "objectives", []string{must(s.IndexLineOf(ctx, inShop, first)).Objective, must(s.IndexLineOf(ctx, inShop, second)).Objective}, []string{"Sell", ""})
		same(t, "the last run", must(s.LastSessionFrom(ctx, keyOf("run-"))).ID, "run-2")
		same(t, "injections", must(s.InjectionsOf(ctx, inShop, first)), []Injected{{first.Row, told}})
		erase(t, s, func(er *Eraser) error { return er.RemoveInjection(ctx, Injected{first.Row, told}) })
		same(t, "injections left", must(s.Injections(ctx, Everywhere())), nil)
	})
}

func TestASessionExpiresToStubsAndTheIndexCanBeMadeAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		old, kept := add(t, s, "old", shop, 1, "wombat", "emu"), add(t, s, "kept", shop, 2, "emu emu")
		holder := func(h Holding) string { return h.ID }
		lists(t, "holdings", must(s.Holdings(ctx)), holder, "old", "kept")
		update(t, s, func(tx *Tx) error {
			er := must(tx.Eraser(ctx))
			return errors.Join(er.Expire(ctx, old), er.Unindex(ctx))
		})
		lists(t, "holdings left", must(s.Holdings(ctx)), holder, "kept")
		same(t, "gone", must(s.Gone(ctx, inShop)), Gone{Sessions: 1, Expired: 2})
		same(t, "what is left", append(textsOf(t, s, old), postingsOf(t, s, "wombat", "emu")...), []string{"emu: 1 × 2"})

		wronglyIndexed := func() []int64 {
			audit := s.AuditIndex()
			for _, r := range []Record{old, kept} {
				check(t, s.Stretches(ctx, r, func(st Stretch) error { audit.Expect(r, st); return nil }))
			}
			_, rows, err := audit.Faults(ctx)
			check(t, err)
			return rows
		}
		update(t, s, func(tx *Tx) error { return tx.engine.clearIndex(ctx, tx) })
		same(t, "without an index", wronglyIndexed(), []int64{kept.Row})
		update(t, s, func(tx *Tx) error { return tx.RebuildIndex(ctx) })
		same(t, "with a new one", len(wronglyIndexed()), 0)
		check(t, s.VerifyFully(ctx))
	})
}
