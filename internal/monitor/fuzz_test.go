package monitor

import (
	"math"
	"testing"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// FuzzRules checks that a config which is taken has levels in order and an interval above nothing.
func FuzzRules(f *testing.F) {
	f.Add([]byte(firstConfig))
	f.Add([]byte("{thresholds: {dm: {notice_kb: .5}}, retire: false, unprofiled: ['A', 7], // mine\r\n}"))
	workspace := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := safefile.Write(configPath(workspace), data); err != nil {
			t.Fatal(err)
		}
		r, err := loadRules(workspace)
		if err != nil {
			return
		}
		for _, kind := range []session.ChatType{session.GroupChat, session.DirectChat, session.MainChat} {
			if r.level(kind, 0) != OK || r.level(kind, math.MaxInt64) != Critical || r.interval <= 0 || r.fileBytes <= 0 {
				t.Errorf("took %+v", r)
			}
		}
	})
}
