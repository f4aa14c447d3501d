package replica_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
)

func TestAnErasureOutlastsLeavingAndJoiningAgain(t *testing.T) {
	devices := paired(t, "a", "b")
	a, b := devices[0], devices[1]
	m := a.remember("Use pnpm.", time.Now())
	a.sendTo(b)
	a.forget(m.ID)
	must(t, errors.Join(a.Settle(t.Context()), replica.Leave(t.Context(), a.env), replica.MakeDevice(a.env.Home, "again")))
	r, err := replica.Open(t.Context(), a.env, func(_ context.Context, work func() error) error { return work() })
	must(t, err)
	defer r.Close()
	again := &device{r, t, a.env}
	code, err := b.Invite(t.Context(), nil, time.Now().Add(time.Hour))
	must(t, errors.Join(err, again.Join(t.Context(), code)))
	if again.sendTo(b); len(b.memories()) > 0 {
		t.Errorf("b still has %+v", b.memories())
	}
}

// caller is a channel on which a device has one parcel to send.
type caller struct {
	key  stream.Key
	data []byte
}

func (c caller) Peer() stream.Key                        { return c.key }
func (c caller) Send(stream.Parcel) error                { return nil }
func (c caller) Receive(most int) (stream.Parcel, error) { return stream.DecodeWithin(c.data, most) }

func TestOnlyAPairedDeviceIsHeardAtLength(t *testing.T) {
	devices := paired(t, "a", "b")
	long := stream.Parcel{Have: &stream.Have{Tips: []stream.Tip{{Stream: strings.Repeat("x", 2*stream.LargestGreeting)}}}, Last: true}.Encode()
	must(t, devices[0].Exchange(t.Context(), caller{devices[1].Key(), long}, false))
	if err := devices[0].Exchange(t.Context(), caller{"stranger", long}, false); err == nil || !strings.Contains(err.Error(), "it is no parcel") {
		t.Errorf("a stranger's long parcel was read: %v", err)
	}
}
