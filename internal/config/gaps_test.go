package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
)

// FuzzGaps checks that a pause and its end both take effect, whatever the file held before.
func FuzzGaps(f *testing.F) {
	f.Add("off 2026-01-31T09:30:00Z\r\non 2026-01-31T09:40:00.5Z\n")
	f.Add("off 2026-01-31T09:30:00Z\non 2026-01-31T09:40:00Z\noff 2026-02-0")
	f.Add("off 2026-01-31T09:30:00Z")
	home := config.Home(f.TempDir())
	f.Fuzz(func(t *testing.T, before string) {
		if err := os.MkdirAll(home.Gaps(), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(home.Gaps(), "all"), []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, off := range []bool{true, false, true} {
			err := must(config.Pauses(home)).Switch(off, time.Now())
			if gaps := must(config.Pauses(home)); err != nil || gaps.Off() != off || gaps.Cover(time.Time{}) != off {
				t.Fatalf("capture is not switched to off=%v (%v)", off, err)
			}
		}
	})
}
