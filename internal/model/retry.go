package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	firstPause = 500 * time.Millisecond
	// longestPause is the longest Retry-After that a call sits out. A longer one is left to the caller.
	longestPause = time.Minute
)

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// persist makes attempts until one succeeds or another would be pointless, and adds their cost to call.
func (c *Client) persist(outer context.Context, r Request, call *Call) (Reply, error) {
	whole := seconds(c.settings.Timeout)
	ctx, cancel := context.WithTimeoutCause(outer, whole, c.fail(TimedOut, fmt.Sprintf("no whole reply in %v", whole)))
	defer cancel()
	var without omissions
	for retries := 0; ; {
		reply, err := c.attempt(ctx, r, without)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		// What was begun is billed, however it ended.
		if err == nil || reply.Text != "" || errors.Is(err, TimedOut) {
			reply.InputTokens, reply.OutputTokens = cmp.Or(reply.InputTokens, r.inputTokens()), cmp.Or(reply.OutputTokens, Tokens(reply.Text))
		}
		call.InputTokens, call.OutputTokens = call.InputTokens+reply.InputTokens, call.OutputTokens+reply.OutputTokens
		if err == nil || outer.Err() != nil {
			return reply, err
		}
		failure := c.explain(err)
		if failure.Fault == Refused && without.learn(failure.Detail) {
			continue
		}
		pause := firstPause << retries
		pause = max(failure.RetryAfter, pause+rand.N(pause/4))
		deadline, _ := ctx.Deadline()
		heard := r.Stream != nil && reply.Text != ""
		if !failure.Fault.passes() || c.isCommand() || heard || retries == c.settings.Retries || pause > min(longestPause, time.Until(deadline)) {
			return reply, failure
		}
		if retries++; c.reserve(ctx, *call, r) != nil {
			return reply, failure
		}
		select {
		case <-time.After(pause):
		case <-outer.Done():
			return reply, outer.Err()
		}
	}
}

// attempt asks once. With an error, the reply has what had come by then.
func (c *Client) attempt(ctx context.Context, r Request, without omissions) (Reply, error) {
	if c.isCommand() {
		return c.run(ctx, r)
	}
	return c.post(ctx, r, without)
}

// omissions are the optional parts of a request that a server has refused.
type omissions struct{ maxTokens, temperature, usage, thinking, schema bool }

// learn reports whether a refusal names a part that can be left out and has not been yet.
func (o *omissions) learn(refusal string) bool {
	before := *o
	o.maxTokens = o.maxTokens || mentions(refusal, "max_completion_tokens")
	o.temperature = o.temperature || mentions(refusal, "temperature")
	o.usage = o.usage || mentions(refusal, "stream_options")
	o.thinking = o.thinking || mentions(refusal, "think")
	o.schema = o.schema || mentions(refusal, "format", "schema", "output_config", "structured")
	return *o != before
}
