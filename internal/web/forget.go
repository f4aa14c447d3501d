package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

type erasure struct {
	// Memory names one. Otherwise a session goes, or with Seq one of its events.
	Memory string `json:"memory"`
	session.Key
	Seq int `json:"seq"`
	// Confirm carries the plan out.
	Confirm bool `json:"confirm"`
}

type erased struct {
	*forget.Plan
	// Erased is set once no file of baton's holds the text, and Pending if that is still to come.
	Erased  bool `json:"erased"`
	Pending bool `json:"pending"`
	// Paired is set if other devices, or a hub, may have it until the next sync.
	Paired bool `json:"paired"`
}

// forget says what an erasure would take, or does it.
func (c *call) forget() (any, error) {
	var form erasure
	if err := c.decode(&form); err != nil {
		return nil, err
	}
	ref, kind, err := c.refOf(form)
	if err != nil {
		return nil, err
	}
	plan, err := worker.PlanToForget(c.Context(), c.Env, forget.Request{What: ref})
	if err != nil {
		return nil, err
	}
	// A text that names nothing is taken for a secret, as this would be if it had gone meanwhile.
	if plan.Kind != kind {
		return nil, failf(http.StatusConflict, "%q no longer names a %s", ref, kind)
	}
	out := erased{Plan: plan, Paired: replica.Paired(c.Env.Home) || replica.Joined(c.Env.Home)}
	if !form.Confirm {
		return out, nil
	}
	err = worker.Forget(c.Context(), c.Env, plan)
	if out.Erased, out.Pending = err == nil, errors.Is(err, forget.ErrPending); out.Pending {
		err = nil
	}
	return out, err
}

func (c *call) refOf(form erasure) (ref string, kind forget.Kind, err error) {
	if (form.Memory == "") == (form.ID == "") {
		return "", "", badRequest("name either a memory or a session")
	}
	err = c.read(func(r store.Reader) error {
		if form.Memory != "" {
			ref, kind = form.Memory, forget.Memory
			_, err := c.memory(r, ref)
			return err
		}
		t, err := c.find(r, form.Key)
		if ref, kind = t.Session.ID+"@"+t.Session.Source, forget.Session; err != nil {
			return err
		}
		if form.Seq != 0 {
			t.From, t.To = form.Seq, form.Seq
		}
		switch {
		case t.From < 0, t.From > t.Session.LastSeq, t.Chunk != 0:
			return badRequest("seq must be the number of one of the session's events, from 1 to %d", t.Session.LastSeq)
		case t.From > 0:
			ref, kind = fmt.Sprintf("%s:%d-%d", ref, t.From, t.To), forget.Messages
		}
		return nil
	})
	return ref, kind, err
}
