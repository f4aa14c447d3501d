package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	longestMessage = 4 << 20
	// lastAnswers is how long calls under way may take once the input has ended.
	lastAnswers = 30 * time.Second
)

// transport is MCP on standard streams. The SDK's own ends the session at the
// first malformed line, and at the end of the input drops the calls under way.
type transport struct {
	lines  chan []byte
	closed chan struct{}
	close  func()

	mutex sync.Mutex
	out   io.Writer
	// unanswered holds the ids of the calls under way, and answered is signalled when one ends.
	unanswered map[jsonrpc.ID]bool
	answered   chan struct{}
}

func newTransport(in io.Reader, out io.Writer) *transport {
	t := &transport{
		lines: make(chan []byte), closed: make(chan struct{}), out: out,
		unanswered: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1),
	}
	t.close = sync.OnceFunc(func() { close(t.closed) })
	go t.readLines(bufio.NewReader(in))
	return t
}

// readLines passes on each line. Of one that is too long it passes on one byte more than is allowed.
func (t *transport) readLines(in *bufio.Reader) {
	defer close(t.lines)
	var line []byte
	for {
		part, more, err := in.ReadLine()
		if err != nil {
			return
		}
		if line = append(line, part[:min(len(part), longestMessage+1-len(line))]...); more {
			continue
		}
		select {
		case t.lines <- line:
			line = nil
		case <-t.closed:
			return
		}
	}
}

func (t *transport) Connect(context.Context) (sdk.Connection, error) { return t, nil }

func (t *transport) SessionID() string { return "" }

func (t *transport) Close() error {
	t.close()
	return nil
}

func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-t.closed:
			return nil, io.EOF
		case line, more := <-t.lines:
			if !more {
				t.awaitAnswers()
				return nil, io.EOF
			}
			if message, err := t.decode(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))); message != nil || err != nil {
				return message, err
			}
		}
	}
}

// decode returns a line's message. It answers a malformed one itself, and then returns none.
func (t *transport) decode(line []byte) (jsonrpc.Message, error) {
	switch {
	case len(line) == 0:
		return nil, nil
	case len(line) > longestMessage:
		return nil, t.refuse("null", jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is longer than %d bytes", longestMessage))
	case !json.Valid(line):
		return nil, t.refuse("null", jsonrpc.CodeParseError, "the message is not JSON")
	}
	id := "null"
	if given := gjson.GetBytes(line, "id"); given.Type == gjson.String || given.Type == gjson.Number {
		id = given.Raw
	}
	message, err := jsonrpc.DecodeMessage(line)
	request, isRequest := message.(*jsonrpc.Request)
	switch {
	case err != nil:
		return nil, t.refuse(id, jsonrpc.CodeInvalidRequest, "the message is not one JSON-RPC 2.0 request: "+err.Error())
	case !isRequest && !gjson.GetBytes(line, "result").Exists() && !gjson.GetBytes(line, "error").Exists():
		return nil, t.refuse(id, jsonrpc.CodeInvalidRequest, "the request has no method")
	case isRequest && request.IsCall():
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.unanswered[request.ID] = true
	}
	return message, nil
}

func (t *transport) refuse(id string, code int64, why string) error {
	problem, err := json.Marshal(jsonrpc.Error{Code: code, Message: why})
	return errors.Join(err, t.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id, problem)))
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		err = t.send(data)
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		t.mutex.Lock()
		delete(t.unanswered, response.ID)
		t.mutex.Unlock()
		select {
		case t.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (t *transport) send(data []byte) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	_, err := t.out.Write(append(data, '\n'))
	return err
}

func (t *transport) awaitAnswers() {
	for deadline := time.After(lastAnswers); ; {
		t.mutex.Lock()
		waiting := len(t.unanswered)
		t.mutex.Unlock()
		if waiting == 0 {
			return
		}
		select {
		case <-t.answered:
		case <-t.closed:
			return
		case <-deadline:
			return
		}
	}
}
