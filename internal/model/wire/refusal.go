package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Refusal is a server's report of an error.
type Refusal struct {
	// Status is the HTTP status. For an error under status 200 it is the one that the error names, or 0.
	Status int
	// Type is the server's own name for the error, if it gave one.
	Type string
	// Message is redacted, and short.
	Message    string
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	if r.Status == 0 {
		return r.Message
	}
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.Status, http.StatusText(r.Status), r.Message), ": ")
}

// RefusalIn returns the error that a JSON object reports, or nil. One may come under status 200.
func (s Server) RefusalIn(object []byte) *Refusal {
	problem := gjson.GetBytes(object, "error")
	if problem.Type == gjson.Null {
		problem = gjson.GetBytes(object, "choices.0.error")
	}
	if problem.Str == "" && !problem.IsObject() {
		return nil
	}
	r := &Refusal{
		Type:    problem.Get("code").Str + " " + problem.Get("type").Str,
		Message: s.quote(cmp.Or(problem.Get("message").Str, problem.String())),
	}
	if code := int(problem.Get("code").Int()); http.StatusText(code) != "" {
		r.Status = code
	}
	return r
}

// retryAfter reads a wait in milliseconds, in seconds or as a date.
func retryAfter(header http.Header) time.Duration {
	const longest = 7 * 24 * time.Hour
	in := func(name string, unit time.Duration) time.Duration {
		if n, err := strconv.ParseFloat(header.Get(name), 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(unit), float64(longest)))
		}
		return 0
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(max(time.Until(at), 0), longest)
	}
	return cmp.Or(in("Retry-After-Ms", time.Millisecond), in("Retry-After", time.Second))
}
