package replica_test

import (
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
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

// FuzzRecord has a member send a hub any record, which is to be taken or refused, and never to fail the request.
func FuzzRecord(f *testing.F) {
	key := session.Key{Agent: "codex", ID: "s"}
	for kind, record := range map[string]stream.Record[any]{
		"memory":     {Subject: "mem-a", Value: memoryIn(shop, "mem-a", "Use tabs.")},
		"report":     {Subject: store.SubjectOf(key), Value: reportIn(shop, key, "Capped.", "ann")},
		"strike":     {Subject: "line-a", Value: session.Strike{ID: "line-a", Status: session.Struck, Project: shop, Audience: session.OwnerOnly}},
		"retraction": {Subject: "retractions of " + shop, Value: map[string][]string{"tombstones": {"subject:6d656d2d61"}}},
	} {
		f.Add(kind, []byte(record.Payload()))
	}
	f.Fuzz(func(t *testing.T, kind string, payload []byte) {
		request := stream.Request{Version: 1, Projects: []stream.Ask{{Project: shop, Records: []stream.Item{{Kind: kind, Payload: payload}}}}}
		answer, err := hub{unpaired(t, "hub")}.as(member("ann", session.MayReview, shop))(t.Context(), request)
		must(t, err)
		_, err = json.Marshal(answer)
		must(t, err)
	})
}

// FuzzArrivals takes its input as the file that tells a prompt hook what sync has brought.
func FuzzArrivals(f *testing.F) {
	f.Add("1769851800000000000:mem-a\n5:b\n:\n99999999999999999999:c")
	home := config.Home(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		must(t, safefile.Write(filepath.Join(home.Sync(), "arrivals"), []byte(text+"\n11:new\n9:old\n")))
		if got := replica.ArrivedSince(home, time.Unix(0, 10)); len(got) == 0 || got[len(got)-1] != "new" {
			t.Errorf("got %q", got)
		}
	})
}
