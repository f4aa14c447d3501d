package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/model/wire"
)

// post asks a server, and reads its reply whether or not that is streamed.
func (c *Client) post(ctx context.Context, r Request, without omissions) (reply Reply, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watch := func(limit float64, what string) *time.Timer {
		return time.AfterFunc(seconds(limit), func() { cancel(c.fail(TimedOut, fmt.Sprintf("%s %v", what, seconds(limit)))) })
	}
	watchdog := watch(c.settings.FirstByteTimeout, "no reply in")
	var text strings.Builder
	defer func() {
		watchdog.Stop()
		if reply.Text = text.String(); err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	p := c.protocol(r, without)
	body, err := c.server.Post(ctx, p.path, p.request)
	if err != nil {
		return reply, err
	}
	defer body.Close()

	var ended bool
	var reason string
	next := objects(io.LimitReader(body, wire.LongestReply))
	for {
		object, err := next()
		switch {
		case errors.Is(err, errDone), err != nil && ended:
			return reply, c.judge(reason, &reply)
		case errors.Is(err, errNotJSON):
			return reply, c.fail(BadReply, "the server does not speak the "+c.provider+" protocol at "+c.server.String())
		case err != nil:
			return reply, c.fail(Broken, "the reply broke off")
		}
		if refusal := c.server.RefusalIn(object); refusal != nil {
			return reply, refusal
		}
		got := p.read(gjson.ParseBytes(object))
		// Until the first word, the model may still be loading or reading.
		if text.WriteString(got.text); text.Len() > 0 {
			watchdog.Stop()
			watchdog = watch(c.settings.StallTimeout, "the reply stalled for")
		} else {
			watchdog.Reset(seconds(c.settings.FirstByteTimeout))
		}
		if got.text != "" && r.Stream != nil {
			r.Stream(got.text)
		}
		reply.InputTokens, reply.OutputTokens = max(reply.InputTokens, int(got.input)), max(reply.OutputTokens, int(got.output))
		ended, reason = ended || got.ends, cmp.Or(got.reason, reason)
	}
}

// judge reads the reason that a server gave for ending its reply.
func (c *Client) judge(reason string, reply *Reply) error {
	switch reason {
	case "length", "max_tokens":
		reply.CutOff = true
	case "model_context_window_exceeded":
		return c.fail(TooLong, "the reply ran out of window")
	case "refusal", "content_filter":
		return c.fail(Refused, "it declined to answer")
	case "error":
		return c.fail(Broken, "the reply ended in an error")
	}
	return nil
}

var (
	errDone    = errors.New("the stream says that it is done")
	errNotJSON = errors.New("not JSON")
)

// objects returns a function that gives each JSON object of a body: one, one a line, or server-sent events.
func objects(body io.Reader) func() ([]byte, error) {
	reader := bufio.NewReader(body)
	first, _, err := reader.ReadRune()
	for err == nil && strings.ContainsRune(" \t\r\n\ufeff", first) {
		first, _, err = reader.ReadRune()
	}
	_ = reader.UnreadRune() // after an error there is nothing to put back
	if first != '{' {
		return func() ([]byte, error) { return nextEvent(reader) }
	}
	decoder := json.NewDecoder(reader)
	return func() ([]byte, error) {
		var object json.RawMessage
		err := decoder.Decode(&object)
		if _, broken := errors.AsType[*json.SyntaxError](err); broken {
			err = errNotJSON
		}
		return object, err
	}
}

// nextEvent returns the data of the next server-sent event.
func nextEvent(reader *bufio.Reader) ([]byte, error) {
	for {
		line, err := reader.ReadBytes('\n')
		field, data, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		switch data = bytes.TrimSpace(data); {
		case string(field) == "data" && string(data) == "[DONE]":
			return nil, errDone
		case string(field) == "data" && json.Valid(data):
			return data, nil
		case err != nil && (len(line) == 0 || string(field) == "data"):
			return nil, err
		}
		// A comment, or an event with no data, only keeps the connection alive.
		if idle := string(field) == "data" && len(data) == 0; !idle && !slices.Contains([]string{"", "event", "id", "retry"}, string(field)) {
			return nil, errNotJSON
		}
	}
}
