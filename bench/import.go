//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func (b *bench) importing() {
	b.check(os.RemoveAll(b.liveFolder()))
	transcripts := b.transcripts()
	var peak int64
	took := b.medians(3,
		func() time.Duration { return b.gzip().wall },
		func() time.Duration {
			b.check(os.RemoveAll(b.home()))
			c := b.run("", b.baton, "import")
			peak = max(peak, c.peakBytes)
			return c.wall
		})
	again := b.run("", b.baton, "import").wall
	read, stored := b.sizeOf(transcripts...), b.sizeOf(filepath.Join(b.home(), "baton.db"))

	b.ratio("first import, to gzip -1", took[1], took[0], "1.25x")
	b.row("its peak memory", fmt.Sprintf("%d MB", peak/1e6), "150 MB", "")
	b.row("import with nothing new, to the first", fmt.Sprintf("%.1f%%", 100*again.Seconds()/took[1].Seconds()), "2%", ms(again))
	b.row("store, to the transcripts", fmt.Sprintf("%.1f%%", 100*float64(stored)/float64(read)), "20%", fmt.Sprintf("%d MB / %d MB", stored/1e6, read/1e6))
}

func (b *bench) gzip() cost {
	return b.run("", "gzip", append([]string{"-1", "-c"}, b.transcripts()...)...)
}

func (b *bench) transcripts() []string {
	paths, _ := filepath.Glob(filepath.Join(b.history, ".claude", "projects", "*", "*.jsonl")) // the pattern is valid
	return paths
}

func (b *bench) sizeOf(paths ...string) (total int64) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if b.check(err); err == nil {
			total += info.Size()
		}
	}
	return total
}
