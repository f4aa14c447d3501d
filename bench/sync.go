//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// syncing measures two homes that share a folder. Each record is a promoted memory.
func (b *bench) syncing() {
	const few, many = 100, 10_000
	var pair [2]string
	took := b.medians(3,
		func() time.Duration {
			from, to := b.homeWith(many), b.newHome()
			export := b.runIn(from, "export", "--all")
			path := filepath.Join(b.scratch, "export.jsonl")
			b.check(os.WriteFile(path, []byte(export.output), 0o600))
			defer b.mustHave(to, many)
			return export.wall + b.runIn(to, "import", path).wall
		},
		func() (took time.Duration) {
			pair, took = b.syncedPair(many)
			return took
		})
	small, _ := b.syncedPair(few)
	idle := b.medians(21,
		func() time.Duration { return b.runIn(small[0], "sync").wall + b.runIn(small[1], "sync").wall },
		func() time.Duration { return b.runIn(pair[0], "sync").wall + b.runIn(pair[1], "sync").wall })
	b.ratio("sync of 10,000 records, to their export and import", took[1], took[0], "3x")
	b.ratio("sync with nothing new at 10,000 records, to that at 100", idle[1], idle[0], "1x")
}

// syncedPair returns two homes, and how long it took the first to sign and send some records and the second to apply them.
func (b *bench) syncedPair(records int) (pair [2]string, took time.Duration) {
	pair = [2]string{b.homeWith(records), b.newHome()}
	var invitation struct{ Code string }
	b.check(json.Unmarshal([]byte(b.runIn(pair[0], "pair", "--json", "--folder", b.newHome()).output), &invitation))
	b.runIn(pair[1], "pair", "--join", invitation.Code)
	took = b.runIn(pair[0], "sync").wall + b.runIn(pair[1], "sync").wall
	b.mustHave(pair[1], records)
	return pair, took
}

func (b *bench) newHome() string {
	home, err := os.MkdirTemp(b.scratch, "home")
	b.check(err)
	return home
}

func (b *bench) homeWith(memories int) string {
	var lines strings.Builder
	for i := range memories {
		fmt.Fprintf(&lines, `{"type":"memory","agent":"","memory":{"id":"mem-%08x","status":"promoted","kind":"fact",`+
			`"text":"Service %[2]d keeps its queue in region %[3]d, and is deployed from its own branch.","project":"0123456789abcdef","audience":"owner",`+
			`"author":"A person","reviewer":"A person","proposed":"2026-01-05T10:00:00Z","reviewed":"2026-01-05T10:00:00Z","sources":[],"supersedes":[]}}`+"\n",
			uint32(i)*2654435761, i, i%7)
	}
	home, path := b.newHome(), filepath.Join(b.scratch, "memories.jsonl")
	b.check(os.WriteFile(path, []byte(lines.String()), 0o600))
	b.runIn(home, "import", path)
	return home
}

func (b *bench) mustHave(home string, memories int) {
	if got := strings.Count(b.runIn(home, "export", "--all").output, `"type":"memory"`); got != memories {
		b.check(fmt.Errorf("%d of %d memories arrived", got, memories))
	}
}

// runIn runs baton with another home. Pairing has things to say on stderr, which would count as a failure.
func (b *bench) runIn(home string, args ...string) cost {
	return b.run("", "env", append([]string{"BATON_HOME=" + home, b.baton}, args...)...)
}
