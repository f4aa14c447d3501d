package ingest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func TestAnyReadersTranscriptIsStoredTheSameInAnyPieces(t *testing.T) {
	fixtures := must(filepath.Glob("../agent/*/testdata/*.jsonl"))
	if len(fixtures) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, fixture := range fixtures {
		name := strings.TrimPrefix(filepath.ToSlash(fixture), "../agent/")
		t.Run(name, func(t *testing.T) {
			w, data := newWorld(t), string(must(os.ReadFile(fixture)))
			reader := must(Detect(fixture))[0].Reader
			readIn := func(w *world, cuts ...int) (events []session.Event, works []session.Snapshot) {
				for _, cut := range append(cuts, len(data)) {
					w.ingest(nil, File{reader, w.write(filepath.Base(fixture), data[:cut])})
				}
				for _, s := range w.sessions() {
					for _, work := range must(w.store.WorksOf(w.Context(), store.Everywhere(), s)) {
						works = append(works, work.Snapshot)
					}
				}
				// An event that was taken back leaves a gap in the numbers, and an undated one takes the time of its piece.
				for _, e := range w.events() {
					e.Seq, e.Time = 0, time.Time{}
					events = append(events, e)
				}
				return events, works
			}
			events, works := readIn(w)

			random := rand.New(rand.NewPCG(uint64(len(data)), 1))
			cuts := make([]int, 6)
			for i := range cuts {
				cuts[i] = random.IntN(len(data))
			}
			slices.Sort(cuts)
			other := *w
			other.env.Home = config.Home(w.path("other"))
			other.store = must(store.Open(t.Context(), other.env))
			defer func() { w.check(other.store.Close()) }()
			pieceEvents, pieceWorks := readIn(&other, cuts...)
			w.expectSame("the events", pieceEvents, events)
			w.expectSame("the snapshots", pieceWorks, works)
			if len(events) == 0 {
				t.Error("nothing was stored")
			}
		})
	}
}
