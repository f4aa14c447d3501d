package hook

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
)

const (
	// longestPayload is kept of the input. The members that we need come first.
	longestPayload = 16 << 20
	longestID      = 256
	longestPath    = 4096
)

// readPayload reads one JSON object. It does not wait for the end of the input, which may never come.
func readPayload(stdin io.Reader) ([]byte, error) {
	var payload []byte
	for len(payload) < longestPayload {
		payload = slices.Grow(payload, max(4<<10, len(payload)/4))
		n, err := stdin.Read(payload[len(payload):cap(payload)])
		payload = payload[:len(payload)+n]
		switch {
		case errors.Is(err, io.EOF):
			return payload, nil
		case err != nil:
			return nil, err
		case bytes.HasSuffix(bytes.TrimSpace(payload), []byte("}")) && isWhole(payload):
			return payload, nil
		}
	}
	_, err := io.Copy(io.Discard, stdin) // so that the agent's write does not fail
	return payload, err
}

// isWhole leaves a long payload to its end of input: checking it after each read would take
// quadratic time, and gjson's check recurses as deep as the brackets go.
func isWhole(payload []byte) bool { return len(payload) <= 256<<10 && gjson.ValidBytes(payload) }

// vet keeps from the spool what would bloat the store, or hang the worker that opened it.
func vet(hook *agent.Hook) error {
	if len(hook.Session) > longestID || len(hook.Chat.Conversation) > longestPath || len(hook.Dir) > longestPath || len(hook.Transcript) > longestPath {
		return errors.New("the payload's session id or one of its paths is too long to be real")
	}
	if info, err := os.Stat(hook.Transcript); err == nil && !info.Mode().IsRegular() {
		hook.Transcript = ""
	}
	return nil
}
