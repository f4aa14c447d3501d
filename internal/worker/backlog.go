package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/compress"
	"github.com/baton/baton/internal/store"
)

// Backlog is the sessions that a model has yet to read, and about what that will take.
type Backlog struct {
	Sessions      []store.Record
	Calls, Tokens int
}

// Backlog returns the wanted sessions that are over and worth compressing, newest first. It spends nothing.
func (c *Closer) Backlog(ctx context.Context, wanted func(store.Record) bool) (b Backlog, err error) {
	if err := CatchUp(ctx, c.env, Patience); err != nil {
		return b, err
	}
	err = c.withStore(ctx, func(s *store.Store) error {
		records, err := s.Sessions(ctx, store.Everywhere())
		for _, record := range slices.Backward(records) {
			if record.Open || !wanted(record) {
				continue
			}
			task, err := compress.Load(ctx, s, c.Model, c.policy, record.Key, compress.IfWorthIt)
			if err != nil {
				return err
			}
			if calls, tokens := task.Estimate(); calls > 0 {
				b = Backlog{append(b.Sessions, record), b.Calls + calls, b.Tokens + tokens}
			}
		}
		return err
	})
	return b, err
}

// WorkOff compresses a backlog, and returns how many sessions it did. Those that it does not get to stay queued.
func (c *Closer) WorkOff(ctx context.Context, b Backlog, progress func(done, total int64)) (done int, err error) {
	err = c.withStore(ctx, func(s *store.Store) (failures error) {
		if err := enqueue(ctx, s, b.Sessions...); err != nil {
			return err
		}
		for i, record := range b.Sessions {
			progress(int64(i), int64(len(b.Sessions)))
			_, err := c.attemptInTurn(ctx, s, record, compress.IfWorthIt)
			if err == nil {
				done++
			} else if failures = errors.Join(failures, fmt.Errorf("%s: %w", record.Ref(), err)); compress.Blocks(err) || ctx.Err() != nil {
				break
			}
		}
		return failures
	})
	return done, err
}
