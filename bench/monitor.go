//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// monitoring checks 1,000 sessions, none of which is large enough to be retired.
func (b *bench) monitoring() {
	own := &bench{history: filepath.Join(b.scratch, "chats"), scratch: filepath.Join(b.scratch, "monitor"), repo: b.scratch, baton: b.baton, empty: b.empty}
	dir := filepath.Join(own.history, ".openclaw", "agents", "main", "sessions")
	b.check(os.MkdirAll(dir, 0o700))
	var entries []string
	for i := range 1000 {
		entries = append(entries, fmt.Sprintf(`"agent:main:telegram:direct:%d":{"sessionId":"s%[1]d"}`, i))
		record := fmt.Sprintf(`{"type":"message","id":"m%d","message":{"role":"user","content":%q}}`+"\n", i, strings.Repeat("A walk on the ridge. ", 200))
		b.check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("s%d.jsonl", i)), []byte(record), 0o600))
	}
	b.check(os.WriteFile(filepath.Join(dir, "sessions.json"), []byte("{"+strings.Join(entries, ",")+"}"), 0o600))
	check := func() time.Duration { return own.run("", own.baton, "monitor", "--once", "--yes").wall }
	first := check()
	took := own.medians(9, check, own.emptyProgram)
	b.check(own.err)
	b.ratio("monitor, 1,000 unchanged sessions, to an empty program", took[0], took[1], "")
	b.ratio("the same, to their first check", took[0], first, "")
}
