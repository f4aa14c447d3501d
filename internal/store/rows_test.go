package store

import (
	"errors"
	"fmt"
	"testing"

	"github.com/baton/baton/session"
)

func TestABadRowSaysWhetherALaterCloseHasTakenItsPlace(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		first, other := add(t, s, "first", shop, 1), add(t, s, "other", shop, 2)
		for i, closing := range []struct {
			Record
			branch string
		}{{first, "main"}, {first, "fix"}, {first, "main"}, {other, "main"}} {
			var w session.Work
			w.Project, w.Branch, w.Items = shop.Project, closing.branch, []session.Item{{ID: fmt.Sprint(i), Text: "x"}}
			update(t, s, func(tx *Tx) error {
				return errors.Join(tx.AppendLog(ctx, closing.Record, session.LogEntry{Work: w}),
					tx.exec(ctx, "INSERT INTO episodes (session, data) VALUES (?, ?)", closing.Row, []byte("torn")))
			})
		}
		update(t, s, func(tx *Tx) error { return tx.exec(ctx, "UPDATE log SET data = substr(data, 1, 9)") })
		superseded := map[string]bool{}
		for _, row := range must(s.BadRows(ctx)) {
			superseded[fmt.Sprint(row.Table, row.Key)] = row.Superseded
		}
		same(t, "superseded", superseded, map[string]bool{
			"episodes1": true, "episodes2": true, "episodes3": false, "episodes4": false,
			"log1": true, "log2": false, "log3": false, "log4": false,
		})
	})
}
