package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/config"
)

func TestEveryTableHasAFateWhenSomethingIsForgotten(t *testing.T) {
	unmet := fates()
	for _, engine := range []struct {
		env    func(*testing.T) config.Env
		tables string
	}{
		{onSQLite, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"},
		{onPostgreSQL, "SELECT relname " + ownTables},
	} {
		s := openAt(t, engine.env(t))
		for _, table := range must(all(t.Context(), s.Reader, scanValue[string], engine.tables)) {
			fate, known := fates()[table]
			if delete(unmet, table); !known {
				t.Errorf("forget knows nothing of the table %s: add it to fates in erasures.go", table)
			} else if fate == withSession || fate == withAnyLoss {
				if _, err := all(t.Context(), s.Reader, scanValue[int64], "SELECT session FROM "+table); err != nil {
					t.Errorf("%s is erased by its session: %v", table, err)
				}
			}
		}
	}
	for table := range unmet {
		t.Errorf("fates names %s, which is no table", table)
	}
}

func erase(t *testing.T, s *Store, work func(*Eraser) error) {
	t.Helper()
	err := s.Update(t.Context(), func(tx *Tx) error {
		er, err := tx.Eraser(t.Context())
		if err != nil {
			return err
		}
		return errors.Join(work(er), er.Finish(t.Context()))
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatWasReadBeforeAnErasureIsNotWrittenAfterIt(t *testing.T) {
	s, _ := scratchStore(t)
	era, err := s.Era(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	writes := 0
	write := func(*Tx) error { writes++; return nil }
	before := s.UpdateSince(t.Context(), era, write)
	erase(t, s, func(*Eraser) error { return nil })
	if after := s.UpdateSince(t.Context(), era, write); before != nil || !errors.Is(after, ErrErased) || writes != 1 {
		t.Errorf("before: %v; after: %v; %d writes", before, after, writes)
	}
}

// Rows that are added out of order, and grow, are moved between pages.
func TestNoCopyOfAnErasedRowIsLeftInAPage(t *testing.T) {
	s, path := scratchStore(t)
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	err := s.Update(ctx, func(tx *Tx) (err error) {
		for range 6000 {
			n := random.IntN(3000)
			text := strings.Repeat([]string{"wombat", "keeper", "keeper"}[n%3], 1+random.IntN(40))
			err = errors.Join(err, tx.exec(ctx, "INSERT INTO reviews VALUES (?, ?) ON CONFLICT DO UPDATE SET review = excluded.review", n, text))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	kept := func() string {
		text, err := one(ctx, s.Reader, scanValue[string], "SELECT group_concat(review) FROM reviews WHERE session % 3")
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	before := kept()
	erase(t, s, func(er *Eraser) error { return er.exec(ctx, "DELETE FROM reviews WHERE session % 3 = 0") })
	verdict, err := one(ctx, s.Reader, scanValue[string], "PRAGMA integrity_check")
	if verdict != "ok" || kept() != before {
		t.Errorf("the other rows are harmed: %s, %v", verdict, err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if data, err := os.ReadFile(path); err != nil || bytes.Contains(data, []byte("wombat")) {
		t.Errorf("%d copies are left: %v", bytes.Count(data, []byte("wombat")), err)
	}
}

func scratchStore(t *testing.T) (*Store, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "baton.db")
	s, err := OpenFile(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s, path
}
