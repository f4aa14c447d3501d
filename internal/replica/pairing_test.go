package replica_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/replica/stream"
)

func TestAnExpiredInvitationTurnsAwayOnlyADeviceThatHasNoOthers(t *testing.T) {
	for joiner, cutOff := range map[*device]bool{newDevice(t, "alone"): true, paired(t, "a", "b")[1]: false} {
		inviter := newDevice(t, "inviter")
		code, err := inviter.Invite(t.Context(), nil, time.Now().Add(-time.Hour))
		must(t, errors.Join(err, joiner.Join(t.Context(), code)))
		_, err = inviter.Take(t.Context(), joiner.parcelsFor(inviter)[0])
		refusal, refused := errors.AsType[*stream.Refusal](err)
		if !refused {
			t.Fatalf("%s was not refused: %v", joiner.Name, err)
		}
		told := joiner.Heed(t.Context(), inviter.Key(), *refusal)
		if standing := joiner.Standing(t.Context()); !strings.Contains(told.Error(), "expired") || (standing != nil) != cutOff {
			t.Errorf("%s is told %q, and its standing is %v", joiner.Name, told, standing)
		}
	}
}

func TestAStrangerIsNotToldTheDevicesName(t *testing.T) {
	d, stranger := newDevice(t, "payroll-laptop"), newDevice(t, "stranger")
	for _, claim := range []*stream.Claim{nil, {Device: stranger.Public(), Inviter: d.Key()}} {
		_, err := d.Take(t.Context(), stream.Parcel{From: stranger.Key(), Claim: claim})
		if _, refused := errors.AsType[*stream.Refusal](err); !refused || strings.Contains(err.Error(), "payroll") {
			t.Errorf("the stranger is told: %v", err)
		}
	}
}
