package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/baton/baton/session"
)

func TestTheLatestWorksAreThoseThatASortOfAllGives(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
		projects, branches := []string{"shop", "blog", "wiki"}, []string{"main", "fix", ""}
		var kept []session.Work
		for i := range 40 {
			place := session.Place{Project: projects[random.IntN(3)], Branch: branches[random.IntN(3)], Audience: session.OwnerOnly}
			r, dropped := add(t, s, fmt.Sprint("s", i), place, random.IntN(8)), i%5 == 0
			w := session.Work{Key: r.Key, Place: place, Ended: r.Ended, Weight: session.Weight(random.IntN(3))}
			update(t, s, func(tx *Tx) error {
				return errors.Join(tx.SaveSnapshots(ctx, r, w, []session.Work{w}), tx.SetDropped(ctx, r, dropped))
			})
			if !dropped {
				kept = slices.Insert(kept, 0, w)
			}
		}
		slices.SortStableFunc(kept, func(a, b session.Work) int { return b.Ended.Compare(a.Ended) })
		for range 100 {
			scope := Scope{Projects: projects[:1+random.IntN(3)], Audience: session.OwnerOnly}
			q := WorkQuery{Branches: branches[:random.IntN(4)], Until: minute(random.IntN(9)), AtLeast: session.Weight(random.IntN(3)), Limit: 1 + random.IntN(6)}
			var want []string
			for _, w := range kept {
				if scope.Covers(w.Place) && q.Matches(w) && len(want) < q.Limit {
					want = append(want, workID(w))
				}
			}
			lists(t, fmt.Sprint(scope.Projects, q), must(s.Works(ctx, scope, q)), workID, want...)
		}
	})
}

func TestASearchAmongTheLatestWorksGoesNoFurther(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		for i, weight := range []session.Weight{session.Changed, session.Discussed, session.Trivial, session.Discussed} {
			r := add(t, s, fmt.Sprint("s", i), shop, i)
			w := session.Work{Key: r.Key, Place: shop, Ended: r.Ended, Weight: weight}
			update(t, s, func(tx *Tx) error { return tx.SaveSnapshots(ctx, r, w, []session.Work{w}) })
		}
		update(t, s, func(tx *Tx) error {
			tx.RememberWorks()
			for among, want := range [][]string{{"s0 main"}, nil, nil, {"s0 main"}, {"s0 main"}} {
				q := WorkQuery{Branches: []string{"main"}, Until: minute(9), AtLeast: session.Changed, Limit: 1, Among: among}
				lists(t, fmt.Sprint("among ", among), must(tx.Works(ctx, inShop, q)), workID, want...)
			}
			return nil
		})
	})
}
