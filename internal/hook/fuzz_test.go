package hook

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/spool"
)

// FuzzFiles takes its input as a payload that comes byte by byte, as a journal, and as an entry of the spool and a field in one.
func FuzzFiles(f *testing.F) {
	f.Add([]byte(`{"a":{"b":"}"}} `))
	f.Add([]byte("me told 2026-01-31T09:30:00Z 1\nyou prompt /t\nyou turn 2\n"))
	f.Add([]byte("time=2026-01-31T09%3A30%3A00Z&session=a;b&lags=true"))
	home := config.Home(f.TempDir())
	f.Fuzz(func(t *testing.T, data []byte) {
		payload, err := readPayload(iotest.OneByteReader(bytes.NewReader(data)))
		if err != nil || !bytes.Equal(payload, data) && (!isWhole(payload) || !bytes.HasPrefix(data, payload)) {
			t.Errorf("the payload is %q, %v", payload, err)
		}

		j, now := journal{path: filepath.Join(string(home), "journal"), self: "me", home: home}, time.Unix(1769851800, 0)
		if err := os.WriteFile(j.path, append(bytes.Clone(data), '\n'), 0o600); err != nil {
			t.Fatal(err)
		}
		if j.told(now, now); !j.read().known || !j.read().told.Equal(now) {
			t.Errorf("the journal says %+v", j.read())
		}

		if err := spool.Add(home, spool.Entry{Time: now, Dir: string(data)}); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(home.Spool(), "9.entry"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		damaged, _ := spool.Damaged(home)
		if entries, err := spool.List(home); err != nil || len(entries)+len(damaged) != 2 || entries[0].Dir != redact.Text(string(data)) {
			t.Errorf("the spool has %+v and the damaged %q, %v", entries, damaged, err)
		}
	})
}
