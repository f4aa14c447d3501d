package handoff

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// isLate reports whether a work has come from another device since the session was last told. Its times do not say.
func (d *Desk) isLate(w session.Work) bool {
	return w.Device != "" && slices.Contains(d.Arrived, store.SubjectOf(w.Key))
}

// WithLateMemories adds to some news the memories that have come from other devices since the session was last told.
func (d *Desk) WithLateMemories(ctx context.Context, news Injection) (Injection, error) {
	if !slices.ContainsFunc(d.Arrived, memory.IsRef) {
		return news, nil
	}
	text, err := memory.BriefOf(ctx, d.View.Reader, d.View.Scope, d.Arrived, MostInjected-session.FenceSize-len(news.Context)-1)
	if text != "" {
		news.Context = strings.TrimSpace(news.Context + "\n" + session.Fence(text))
		if news.Notice == "" {
			news.Notice = "baton: passed on memories from your other devices"
		}
	}
	return news, err
}

// isLatestOfDevice reports whether none of the works before one is from its device.
func isLatestOfDevice(works []session.Work, i int) bool {
	return !slices.ContainsFunc(works[:i], func(w session.Work) bool { return w.Device == works[i].Device })
}
