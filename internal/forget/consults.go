package forget

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// consults is what live consultations and the roles' memos lose. Those that have ended are sessions like any other.
type consults struct {
	// remains holds what is left of each consultation that changes. One with no turns goes.
	remains []session.Consultation
	memos   []int64
}

func (c consults) count() int { return len(c.remains) + len(c.memos) }

func (sv *survey) findConsults(ctx context.Context) error {
	quotes := func(texts ...string) bool {
		return slices.ContainsFunc(strings.Split(strings.Join(texts, "\n"), "\n"), sv.isQuotedIn)
	}
	live, err := sv.Consultations(ctx, store.Everywhere(), time.Time{})
	if err != nil {
		return err
	}
	for _, c := range live {
		turns := len(c.Turns)
		if slices.Contains(sv.projects, c.Project) || sv.tombstones[store.SessionTombstone(store.OfSession, c.Key())] {
			c.Turns = nil
		}
		hidden := sv.holds(&c.Turns)
		hidden = sv.holds(&c.Place) || hidden
		c.Turns = slices.DeleteFunc(c.Turns, func(t session.Exchange) bool { return quotes(t.Question, t.Context, t.Response) })
		if hidden || len(c.Turns) < turns {
			sv.consults.remains = append(sv.consults.remains, c)
		}
	}
	memos, err := sv.Memos(ctx, store.Everywhere())
	for _, m := range memos {
		if slices.Contains(sv.projects, m.Project) || quotes(m.Subject, m.Body) || sv.holds(&m.Memo) {
			sv.consults.memos = append(sv.consults.memos, m.Row)
		}
	}
	return err
}

func (c consults) takeOut(ctx context.Context, er *store.Eraser) (err error) {
	for _, remains := range c.remains {
		if len(remains.Turns) == 0 {
			err = errors.Join(err, er.DeleteConsultation(ctx, remains.ID))
		} else {
			err = errors.Join(err, er.SaveConsultation(ctx, remains))
		}
	}
	for _, row := range c.memos {
		err = errors.Join(err, er.RemoveMemo(ctx, row))
	}
	return err
}
