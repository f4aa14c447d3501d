package search

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
)

func TestChunksCoverEveryEventAndOverlapAsSet(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		c := Chunking{Window: rapid.IntRange(1, 12).Draw(t, "window")}
		c.Overlap = rapid.IntRange(0, c.Window-1).Draw(t, "overlap")
		events := rapid.IntRange(1, 60).Draw(t, "events")
		for seq := 1; seq <= events; seq++ {
			first, last := c.around(seq)
			for chunk := 1; chunk <= events; chunk++ {
				if from, to := c.Range(chunk); (from <= seq && seq <= to) != (first <= chunk && chunk <= last) {
					t.Fatalf("event %d is said to be in chunks %d to %d, and chunk %d is %d to %d", seq, first, last, chunk, from, to)
				}
			}
			if chunk := c.Of(seq, events); chunk < first || chunk > min(last, c.Count(events)) {
				t.Fatalf("event %d is given chunk %d", seq, chunk)
			}
		}
		_, end := c.Range(1)
		if next, _ := c.Range(2); end-next+1 != c.Overlap {
			t.Fatalf("chunks share %d events", end-next+1)
		}
	})
}
