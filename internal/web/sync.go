package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

const syncPatience = 30 * time.Minute

// sync takes one turn with a member's device. It lets unknown fields pass, which a later baton may add.
func (c *call) sync() (any, error) {
	body, err := io.ReadAll(c.Request.Body)
	if err != nil {
		return nil, unreadable(err)
	}
	var request stream.Request
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, badRequest("%v: %v", replica.ErrMalformed, err)
	}
	// An erasure may take longer than a device waits. Were it given up each time, that device could never sync again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Context()), syncPatience)
	defer cancel()
	answer, err := replica.Hub{
		Env:   c.Env,
		Read:  func(read func(store.Reader) error) error { return c.Read(c.Context(), read) },
		Write: func(change func(*store.Tx) error) error { return c.Update(c.Request.WithContext(ctx), change) },
	}.Answer(ctx, request)
	if errors.Is(err, replica.ErrMalformed) {
		return nil, badRequest("%v", err)
	}
	// An erasure has left the tables by now. If it cannot yet leave the database's files, the next request tries again.
	if err == nil {
		if err := finishErasures(ctx, c); err != nil {
			c.Failed(c.Request, err)
		}
	}
	return answer, err
}

// finishErasures also takes up those of another hub, which may have died since.
func finishErasures(ctx context.Context, c *call) error {
	err := c.Read(ctx, func(r store.Reader) error {
		_, err := forget.Notice(ctx, r, c.Env.Home)
		return err
	})
	if err != nil || !forget.Pending(c.Env.Home) {
		return err
	}
	return worker.Run(ctx, c.Env)
}
