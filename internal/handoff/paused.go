package handoff

import (
	"context"
	"os"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// A turn that ends while capture is paused looks cut off, since its end is never stored.

// withPauses rewrites, in place, the works whose last turn went on in a pause.
func (d *Desk) withPauses(ctx context.Context, works []session.Work) error {
	for i, w := range works {
		if d.Home == "" || !awaitsReply(w) {
			continue
		}
		transcript, err := d.View.TranscriptOf(ctx, w.Key)
		if err != nil {
			return err
		}
		d.restOn(ctx, fact{Kind: endsInPause, Name: transcript})
		paused, err := d.lastWrittenInPause(transcript)
		if err != nil {
			return err
		}
		if paused {
			works[i] = withUnknownEnd(w)
		}
	}
	return nil
}

// lastWrittenInPause tells a session that went on in a pause from one that was killed before it.
func (d *Desk) lastWrittenInPause(transcript string) (paused bool, err error) {
	if info, gone := os.Stat(transcript); gone == nil {
		var pauses config.Gaps
		pauses, err = config.Pauses(d.Home)
		paused = pauses.Cover(info.ModTime())
	}
	return paused, err
}

// withUnknownEnd keeps the request, and of what was under way only the edits, which git can vouch for.
func withUnknownEnd(w session.Work) session.Work {
	w.CutOff, w.Open, w.OpenTodos = false, false, []string{}
	w.Outcome = "Capture was paused before it finished, so the outcome is unknown."
	w.Items = slices.DeleteFunc(slices.Clone(w.Items), func(item session.Item) bool {
		return item.Section == session.Next || item.Section == session.InProgress && !isUnanswered(item) && item.Role != session.IfUncommitted
	})
	w.Items[slices.IndexFunc(w.Items, isUnanswered)].Text = "Capture was paused during this request, so its outcome is unknown:"
	for i, item := range w.Items {
		if isUnanswered(item) {
			w.Items[i].Role, w.Items[i].Status = session.Request, session.Done
		}
	}
	return w
}
