package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/session"
)

func TestWhatIsErasedLeavesTheArchiveAndTheIndex(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		gone, edited := add(t, s, "gone", blog, 1, "wombat"), add(t, s, "edited", shop, 2, "wombat", "koala wombat", "emu")
		episode := func(text string) session.Episode {
			return session.Episode{Items: []session.Item{{ID: text, Text: text}}}
		}
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.AppendEpisode(ctx, gone, episode("wombat")), tx.AppendEpisode(ctx, edited, episode("wombat")), tx.SaveCheckout(ctx, "c", "blog", "host/blog"),
				tx.SaveMemory(ctx, session.Memory{ID: "m"}), tx.SaveStrike(ctx, session.Strike{ID: "s"}), tx.Condemn(ctx, []Tombstone{{OfProject, "blog"}}))
		})
		condemned := must(s.Condemned(ctx))
		same(t, "condemned events", must(s.PositionsOf(ctx, condemned[0])), []Position{{gone.Row, 1}})
		var held []string
		check(t, s.Grep(ctx, func(text string) bool { return strings.Contains(text, "koala") }, func(_ int64, e session.Event) { held = append(held, e.ID) }))
		same(t, "the block with a word", held, []string{"edited-1", "edited-2", "edited-3"})

		erase(t, s, func(er *Eraser) error {
			return errors.Join(er.RemoveSession(ctx, gone), er.ReplaceEpisode(ctx, must(er.EpisodeNumber(ctx, edited)), episode("dingo")), er.RemoveMemory(ctx, "m"), er.RemoveStrike(ctx, "s"),
				er.Rewrite(ctx, edited, func(e *session.Event) bool {
					e.Text = strings.ReplaceAll(e.Text, " wombat", "")
					return e.Seq != 1
				}))
		})
		same(t, "the archive", textsOf(t, s, edited), []string{"koala", "emu"})
		same(t, "the index", postingsOf(t, s, "wombat", "koala", "emu", "dingo"), []string{"dingo: 0 × 1", "emu: 3 × 1", "koala: 2 × 1"})
		same(t, "totals", must(s.Totals(ctx)), Totals{Documents: 3, Words: 3, Sessions: 1})
		same(t, "what else is left", len(must(s.Checkouts(ctx, Everywhere())))+len(must(s.Condemned(ctx)))+len(must(s.Memories(ctx, Everywhere(), "")))+len(must(s.Strikes(ctx, Everywhere()))), 0)
		first, second := EventTombstone(edited.Key, session.Event{ID: "edited-1"}), EventTombstone(edited.Key, session.Event{ID: "edited-2"})
		same(t, "buried", must(s.Buried(ctx, []Tombstone{first, second})), map[Tombstone]bool{first: true})
		if g := must(s.Graveyard(ctx)); !g.HasIDs || !g.Covers(session.Event{Place: blog, Time: minute(1)}) {
			t.Errorf("the graveyard is %+v", g)
		}
	})
}

func TestTombstonesTravelWithTheirKey(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, from := t.Context(), openAt(t, onSQLite(t))
		update(t, from, func(tx *Tx) error { return tx.Bury(ctx, must(tx.Graveyard(ctx)).Memory("Use pnpm.")) })
		same(t, "forgotten before", must(s.Forgotten(ctx, "use PNPM")), false)
		forgettings := must(from.Forgettings(ctx))
		update(t, s, func(tx *Tx) error { return tx.RestoreForgetting(ctx, forgettings[0]) })
		same(t, "forgotten", must(s.Forgotten(ctx, "use PNPM")), true)
		same(t, "tombstones", must(s.Forgettings(ctx)), forgettings)
	})
}

func TestAPurgeOutwaitsReadersAndLeavesNoCopyInTheFiles(t *testing.T) {
	t.Parallel()
	purge := func(t *testing.T, s *Store, folder string, writeOut func()) {
		ctx := t.Context()
		copies := func() (n int) {
			writeOut()
			check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
				data, _ := os.ReadFile(path) // a folder has none, and nor has a file that has just gone
				n += bytes.Count(data, []byte("quokka"))
				return nil
			}))
			return n
		}
		r := add(t, s, "one", shop, 1, "quokka")
		outline(t, s, r, session.Work{Objective: "quokka"}, shop)
		outline(t, s, add(t, s, "kept", shop, 2, "emu"), session.Work{Objective: "emu"}, shop)
		if s.Shared() {
			must(s.db.ExecContext(ctx, "ANALYZE"))
		}
		if copies() == 0 {
			t.Fatal("the word cannot be seen in the files")
		}
		check(t, s.View(ctx, func(reader Reader) error {
			must(reader.SessionAt(ctx, r.Row))
			erase(t, s, func(er *Eraser) error { return er.RemoveSession(ctx, r) })
			same(t, "purged beside a reader", must(s.Purge(ctx, 20*time.Millisecond)), false)
			return nil
		}))
		same(t, "purged", must(s.Purge(ctx, time.Minute)), true)
		same(t, "copies", copies(), 0)
	}
	t.Run("SQLite", func(t *testing.T) {
		env := onSQLite(t)
		s := openAt(t, env)
		purge(t, s, string(env.Home), func() {})
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		s := openAt(t, onPostgreSQL(t))
		folder := filepath.Join(pgtest.Shared(t).Tables(), must(one(t.Context(), s.Reader, scanValue[string], "SELECT oid FROM pg_database WHERE datname = current_database()")))
		purge(t, s, folder, func() { must(s.db.ExecContext(t.Context(), "CHECKPOINT")) })
	})
}
