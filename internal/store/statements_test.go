package store

import (
	"database/sql"
	"slices"
	"testing"
)

func TestAQueryCanRunWithinItself(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		const query = "SELECT 1 UNION SELECT 2 ORDER BY 1"
		ctx := t.Context()
		err := s.View(ctx, func(r Reader) error {
			for range 2 { // the second round finds the statement prepared
				inner, err := all(ctx, r, func(*sql.Rows) ([]int, error) { return all(ctx, r, scanValue[int], query) }, query)
				if err != nil {
					return err
				}
				if got := slices.Concat(inner...); !slices.Equal(got, []int{1, 2, 1, 2}) {
					t.Errorf("got %v", got)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
