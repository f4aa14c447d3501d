package web

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

// sync takes one turn with a member's device. It lets unknown fields pass, which a later baton may add.
func (c *Call) sync() (any, error) {
	body, err := io.ReadAll(c.Request.Body)
	if err != nil {
		return nil, unreadable(err)
	}
	var request stream.Request
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, badRequest("%v: %v", replica.ErrMalformed, err)
	}
	answer, err := replica.Hub{
		Env:   c.Env,
		Read:  func(read func(store.Reader) error) error { return c.Read(c.Context(), read) },
		Write: func(change func(*store.Tx) error) error { return c.Update(c.Request, change) },
	}.Answer(c.Context(), request)
	if errors.Is(err, replica.ErrMalformed) {
		return nil, badRequest("%v", err)
	}
	// An erasure has left the tables by now. If it cannot yet leave the database's files, the next request tries again.
	if err == nil && forget.Pending(c.Env.Home) {
		if err := worker.Run(c.Context(), c.Env); err != nil {
			c.Failed(c.Request, err)
		}
	}
	return answer, err
}
