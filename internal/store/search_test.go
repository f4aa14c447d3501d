package store

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/session"
)

// postingsOf says all that the index has of each term, as "term: event × frequency".
func postingsOf(t *testing.T, s *Store, terms ...string) (found []string) {
	t.Helper()
	check(t, s.Lookup(t.Context(), terms, func(i int, postings []byte) {
		for run := range index.Runs(postings) {
			run.Each(func(seq, frequency int, _ index.Shape) {
				found = append(found, fmt.Sprintf("%s: %d × %d", terms[i], seq, frequency))
			})
		}
	}))
	slices.Sort(found)
	return found
}

func TestTheIndexHasEachTermWithItsFrequency(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		var long strings.Builder
		for i := range 3000 {
			fmt.Fprint(&long, "w", i, " ")
		}
		r := add(t, s, "one", shop, 1, "Jobs, jobs and a job", "東京 job", long.String()+strings.Repeat("zebra ", 300))
		update(t, s, func(tx *Tx) error {
			return tx.Append(ctx, r, []session.Event{{ID: "4", Seq: 4, Kind: session.Reply, Text: "Hello", Author: `O'Neil\:1&`, Place: shop}})
		})
		same(t, "postings", postingsOf(t, s, "job", "", "jo", "東京", "zebra", "w2999", `@o'neil\:1&`, "job | !x"),
			[]string{`@o'neil\:1&: 4 × 1`, "job: 1 × 3", "job: 2 × 1", "w2999: 3 × 1", "zebra: 3 × 300", "東京: 2 × 1"})
		same(t, "totals", must(s.Totals(ctx)), Totals{Documents: 4, Words: 3310, Sessions: 1})
		check(t, s.Lookup(ctx, []string{"hello"}, func(_ int, postings []byte) {
			for run := range index.Runs(postings) {
				row, isEpisode := StreamOwner(run.Stream)
				run.Each(func(_, _ int, shape index.Shape) {
					same(t, "owner and shape", []any{row, isEpisode, shape.Class(), shape.Words()}, []any{r.Row, false, index.Reply, 1.0})
				})
			}
		}))
		at := []Position{{r.Row, 1}}
		same(t, "in the period", must(s.Admitted(ctx, inShop, Filter{Since: minute(1), Until: minute(2), Branches: []string{"main"}}, at)), at)
		same(t, "before it", must(s.Admitted(ctx, inShop, Filter{Until: minute(1)}, at)), nil)
	})
}

func TestVectorsAreComparedAlikeWithAndWithoutPgvector(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		if compareVectors(t, s); s.Shared() && !must(s.hasTable(t.Context(), "embeddings")) {
			t.Error("pgvector was not used")
		}
	})
	t.Run("PostgreSQL without pgvector", func(t *testing.T) {
		s := openAt(t, envWith(t, pgtest.Shared(t).PlainDatabase(t)))
		if compareVectors(t, s); must(s.hasTable(t.Context(), "embeddings")) {
			t.Error("pgvector was used")
		}
	})
}

func wantCosines(t *testing.T, s *Store, r Record, want map[int64]float32) {
	t.Helper()
	got := map[int64]float32{}
	check(t, s.Compare(t.Context(), "m", embed.Vector{0.6, -0.8, 0}, []int64{r.Row}, func(at Position, cosine float32) {
		got[at[1]] = float32(math.Round(float64(cosine)*20) / 20)
	}))
	same(t, "cosines", got, want)
}

func packed3() []byte {
	return embed.Pack(embed.Pack(embed.Pack(nil, 1, embed.Vector{0.6, -0.8, 0}), 2, embed.Vector{0, 1, 0}), 70000, embed.Vector{0, 0, 0})
}

func compareVectors(t *testing.T, s *Store) {
	ctx := t.Context()
	r, other := add(t, s, "one", shop, 1, "a", "b", "c"), add(t, s, "other", shop, 2, "d")
	update(t, s, func(tx *Tx) error {
		return errors.Join(tx.SaveVectors(ctx, r, "m", 2, 3, packed3()), tx.SaveVectors(ctx, r, "m", 2, 3, packed3()), tx.SaveVectors(ctx, other, "m", 1, 0, nil),
			tx.SaveVectors(ctx, r, "another", 3, 2, embed.Pack(nil, 3, embed.Vector{1, 0})))
	})
	same(t, "the backlog", must(s.Unembedded(ctx, inShop, "m")), []Backlog{{r, 2}})
	wantCosines(t, s, r, map[int64]float32{1: 1, 2: -0.8, 70000: 0})
	erase(t, s, func(er *Eraser) error { return er.Rewrite(ctx, r, func(e *session.Event) bool { return e.Seq != 1 }) })
	wantCosines(t, s, r, map[int64]float32{2: -0.8, 70000: 0})
	update(t, s, func(tx *Tx) error { return tx.SaveVectors(ctx, r, "m", 3, 2, embed.Pack(nil, 3, embed.Vector{1, 0})) })
	wantCosines(t, s, r, map[int64]float32{})
}

func TestPgvectorIsTakenUpOnceItIsInstalled(t *testing.T) {
	t.Parallel()
	url := pgtest.Shared(t).PlainDatabase(t)
	s := openAt(t, envWith(t, url))
	r := add(t, s, "one", shop, 1, "a", "b")
	update(t, s, func(tx *Tx) error { return tx.SaveVectors(t.Context(), r, "m", 2, 3, packed3()) })
	admin := must(connectServer(strings.Replace(url, "plain:", "admin:", 1)))
	defer admin.Close()
	must(admin.db.ExecContext(t.Context(), "CREATE EXTENSION vector"))

	openAt(t, envWith(t, url))
	same(t, "embeddings", must(one(t.Context(), s.Reader, scanValue[int], "SELECT count(*) FROM embeddings")), 3)
	wantCosines(t, s, r, map[int64]float32{1: 1, 2: -0.8, 70000: 0})
}
