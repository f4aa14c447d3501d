package openclaw

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/prose"
)

const (
	// callPatience is long because a gateway on a busy machine has taken over three minutes.
	callPatience = 4 * time.Minute
	defaultPort  = "18789"
)

var errUnreached = errors.New("the gateway could not be reached")

// Retire implements [agent.Warden]. Only the gateway may change the database or the list of
// sessions. With the gateway stopped, a file is put away under the name that it would have given.
func (Agent) Retire(ctx context.Context, env config.Env, s agent.Live, hold *os.File) (string, error) {
	err := reset(ctx, s.Key, hold)
	if !errors.Is(err, errUnreached) || isDatabase(s.Transcript) || !isStopped(ctx, env) {
		return "through the gateway", err
	}
	// The call took a while, and a turn can also run without a gateway.
	if info, err := os.Stat(s.Transcript); err != nil || info.Size() != s.Bytes || isLocked(s.Transcript) {
		return "", cmp.Or(err, errors.New("it was written to meanwhile"))
	}
	retired := s.Transcript + ".reset." + time.Now().UTC().Format("2006-01-02T15-04-05.000Z")
	return "by putting its file away, as the gateway is stopped", os.Rename(s.Transcript, retired)
}

func reset(ctx context.Context, key string, hold *os.File) error {
	params, _ := json.Marshal(map[string]string{"key": key}) // strings always encode
	ctx, cancel := context.WithTimeout(ctx, callPatience+time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, "gateway", "call", "sessions.reset", "--json",
		"--timeout", strconv.FormatInt(callPatience.Milliseconds(), 10), "--params", string(params))
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = hold, &stdout, &stderr, 5*time.Second
	err := cmd.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w: %s is not on the PATH", errUnreached, name)
	}
	answer, output := answerIn(stdout.String()), stdout.String()+" "+stderr.String()
	silence := cmp.Or(err, errors.New("it gave no answer")).Error()
	said := prose.Clip(cmp.Or(answer.Get("error.message").Str, answer.Get("error").Str, strings.TrimSpace(output), silence), 300)
	switch {
	case err == nil && answer.Get("ok").Type == gjson.True:
		return nil
	case err != nil && containsAny(output, "gateway_transport_error", "ECONNREFUSED", "gateway closed") && !containsAny(output, "gateway timeout", `"timeout"`):
		return fmt.Errorf("%w: %s", errUnreached, said)
	}
	return fmt.Errorf("the gateway did not confirm the reset: %s", said)
}

// answerIn returns the JSON that follows any lines of log.
func answerIn(output string) gjson.Result {
	for rest := "\n" + output; ; {
		_, after, found := strings.Cut(rest, "\n{")
		if answer := gjson.Parse("{" + after); !found || answer.Get("ok").Exists() {
			return answer
		}
		rest = after
	}
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// isStopped reports whether the gateway belongs on this machine's loopback, and nothing listens there.
func isStopped(ctx context.Context, env config.Env) bool {
	s, err := readSettings(settingsFile(env))
	if bind := s.Get("gateway.bind").Str; err != nil || s.Get("gateway.mode").Str == "remote" || bind == "tailnet" || bind == "custom" {
		return false
	}
	port := cmp.Or(env.Getenv("OPENCLAW_GATEWAY_PORT"), s.Get("gateway.port").String(), defaultPort)
	conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", port))
	if err == nil {
		_ = conn.Close() // nothing was sent
	}
	return errors.Is(err, errRefused)
}
