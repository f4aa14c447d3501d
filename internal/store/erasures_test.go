package store

import (
	"path/filepath"
	"testing"
)

func TestEveryTableHasAFateWhenSomethingIsForgotten(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "baton.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	tables, err := all(t.Context(), s.Reader, scanValue[string], "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
	if err != nil {
		t.Fatal(err)
	}
	unmet := fates()
	for _, table := range tables {
		fate, known := unmet[table]
		if delete(unmet, table); !known {
			t.Errorf("forget knows nothing of the table %s: add it to fates in erasures.go", table)
		} else if fate == withSession || fate == withAnyLoss {
			if _, err := all(t.Context(), s.Reader, scanValue[int64], "SELECT session FROM "+table); err != nil {
				t.Errorf("%s is erased by its session: %v", table, err)
			}
		}
	}
	for table := range unmet {
		t.Errorf("fates names %s, which is no table", table)
	}
}
