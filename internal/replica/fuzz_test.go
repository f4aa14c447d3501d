package replica_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"unicode"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// FuzzCode takes its input as an invitation, as what one holds, and as a tombstone from another device.
func FuzzCode(f *testing.F) {
	f.Add(`{"inviter":{"name":"desk"},"secret":"` + base64.StdEncoding.EncodeToString(make([]byte, 32)) + `","expires":"2026-01-31T09:30:00Z","ticket":"a.baton","limit":["p"]}`)
	f.Add(replica.Code{Secret: make([]byte, 32)}.String())
	f.Add("secret:" + strings.Repeat("1f", 40))
	f.Fuzz(func(t *testing.T, text string) {
		for _, code := range []string{text, "baton1" + base64.RawURLEncoding.EncodeToString([]byte(text)) + stream.Sum([]byte(text))[:8]} {
			c, err := replica.ParseCode(code)
			if err != nil {
				continue
			}
			c.Used(replica.Device{Claim: &stream.Claim{}})
			if again, err := replica.ParseCode(c.String()); err != nil || again.String() != c.String() || strings.ContainsFunc(c.Inviter.Name, unicode.IsControl) {
				t.Errorf("%+v became %+v, %v", c, again, err)
			}
		}
		if tombstone, err := store.ParseTombstone(text); err == nil && !strings.EqualFold(tombstone.String(), text) {
			t.Errorf("read as %s", tombstone)
		}
	})
}
