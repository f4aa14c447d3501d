package model

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/model/wire"
)

// Fault is a kind of failure. It is an error, so errors.Is(err, model.TooLong) tells one.
type Fault string

// The faults.
const (
	Down     Fault = "cannot be reached"
	Missing  Fault = "is not on the server"
	BadKey   Fault = "did not accept the credentials"
	NoCredit Fault = "has no credit left"
	Busy     Fault = "is rate-limited"
	Broken   Fault = "failed"
	Refused  Fault = "refused the request"
	TimedOut Fault = "timed out"
	TooLong  Fault = "was sent more than fits its window"
	CutOff   Fault = "was cut off"
	BadReply Fault = "gave an unusable reply"
	OverCap  Fault = "is over the daily token cap"
)

func (f Fault) Error() string { return string(f) }

// passes reports whether the same request may well succeed in a moment.
func (f Fault) passes() bool { return f == Down || f == Busy || f == Broken }

// Error is a call that failed. It holds no key.
type Error struct {
	Model string
	Fault Fault
	// Detail may quote the server, and so the request: show it, but do not store it.
	Detail string
	Remedy string
	// RetryAfter is how long the server, or the cap, wants to be left alone.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	return e.Model + " " + string(e.Fault) + " (" + e.Detail + "); " + e.Remedy
}

func (e *Error) Unwrap() error { return e.Fault }

func (c *Client) fail(fault Fault, detail string) *Error {
	return &Error{Model: c.ID, Fault: fault, Detail: detail, Remedy: c.Remedy(fault)}
}

// Remedy says what the user can do about a fault of this model.
func (c *Client) Remedy(fault Fault) string {
	setting := func(name string) string { return name + " under [model] in " + c.env.SettingsFile }
	switch {
	case fault == Down && c.isCommand():
		return "install " + c.provider + ", or put it on the PATH"
	case fault == Down && c.provider == wire.Ollama:
		return "start it with: ollama serve, or set OLLAMA_ENDPOINT if it is not at " + c.server.String()
	case fault == Down:
		return "check that the server at " + c.server.String() + " is running, or set " + strings.ToUpper(c.provider) + "_BASE_URL"
	case fault == Missing && c.provider == wire.Ollama:
		return "get it with: ollama pull " + c.name
	case fault == Missing:
		return "check the model's name, and that " + c.server.String() + " is the right address"
	case c.isCommand() && (fault == BadKey || fault == Broken):
		return "check that " + c.provider + " runs, and is logged in"
	case fault == BadKey && c.provider != wire.Ollama:
		return "set " + strings.ToUpper(c.provider) + "_API_KEY, or for a server of your own " + setting("key_env")
	case fault == BadKey:
		return "set " + setting("key_env")
	case fault == NoCredit:
		return "add credit with the provider, or choose another model"
	case fault == Busy, fault == Broken:
		return "try again later"
	case fault == TimedOut:
		return "choose a faster model, or raise " + setting("first_byte_timeout, stall_timeout or timeout")
	case fault == TooLong:
		return "send less, or set the model's real " + setting("window")
	case fault == OverCap:
		return "wait for tomorrow, or raise " + setting("daily_tokens")
	}
	return "try again, or choose a more capable model"
}

// explain turns what went wrong on the wire into an [*Error].
func (c *Client) explain(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	refusal, ok := errors.AsType[*wire.Refusal](err)
	if !ok {
		return c.fail(Down, c.server.Scrub(err.Error()))
	}
	e := c.fail(faultOf(refusal), refusal.Error())
	e.RetryAfter = refusal.RetryAfter
	return e
}

func faultOf(r *wire.Refusal) Fault {
	says := func(cues ...string) bool { return mentions(r.Type+" "+r.Message, cues...) }
	switch status := r.Status; {
	case status == http.StatusPaymentRequired, says("insufficient_quota", "credit balance"):
		return NoCredit
	case status == http.StatusTooManyRequests, says("rate_limit", "usage limit"):
		return Busy
	case status == http.StatusUnauthorized, status == http.StatusForbidden, says("authentication_error"):
		return BadKey
	case status == http.StatusRequestEntityTooLarge,
		says("context length", "context_length", "context size", "context_size", "context window", "too long"):
		return TooLong
	case status == http.StatusNotFound:
		return Missing
	case status == 0, status == http.StatusRequestTimeout, status == http.StatusConflict, status >= http.StatusInternalServerError:
		return Broken
	}
	return Refused
}

func mentions(text string, cues ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(text, cue) })
}
