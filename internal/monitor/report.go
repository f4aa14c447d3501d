package monitor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/session"
)

// Report is what a check found and did.
type Report struct {
	// Sessions has the highest level first, and within one the largest.
	Sessions []*Session `json:"sessions"`
	DryRun   bool       `json:"dry_run"`
	// Notes are for the owner to act on. Errors belong to no one session.
	Notes  []string `json:"notes"`
	Errors []string `json:"errors"`
	// Interval is how long to wait until the next check.
	Interval time.Duration `json:"-"`
}

// Session is one session as a check found it.
type Session struct {
	Key     string           `json:"key"`
	Agent   string           `json:"agent"`
	Session string           `json:"session"`
	Type    session.ChatType `json:"type"`
	Name    string           `json:"name,omitempty"`
	Bytes   int64            `json:"bytes"`
	Level   Level            `json:"level"`
	Busy    bool             `json:"busy,omitempty"`
	Bloat   Bloat            `json:"bloat,omitempty"`
	// Steps says what was done, or in a dry run would be.
	Steps   []string `json:"steps"`
	Files   []string `json:"files"`
	Retired bool     `json:"retired"`
	// Waiting says why a critical session has not been retired.
	Waiting string `json:"waiting,omitempty"`
	Warning string `json:"warning,omitempty"`
	Error   string `json:"error,omitempty"`

	// id tells it from its agent's others, where Key may have been redacted.
	id    string
	weigh func(context.Context) (Bloat, error)
}

// Gauge is a session beside the thresholds that it is held to.
type Gauge struct {
	*Session
	// Thresholds are the bytes at which it reaches notice, warning and critical.
	Thresholds [len(levels)]int64 `json:"thresholds"`
}

func (s *Session) did(format string, args ...any) {
	if step := fmt.Sprintf(format, args...); !slices.Contains(s.Steps, step) {
		s.Steps = append(s.Steps, step)
	}
}

func (s *Session) explain(ctx context.Context) {
	var err error
	if s.Bloat, err = s.weigh(ctx); err != nil && s.Bytes > 0 {
		s.Warning = "what takes it up could not be measured: " + ingest.Clean(err.Error())
	}
}

// Failed reports whether anything went wrong.
func (r Report) Failed() bool {
	return len(r.Errors) > 0 || slices.ContainsFunc(r.Sessions, func(s *Session) bool { return s.Error != "" })
}

func (r *Report) fail(err error) {
	if err != nil {
		r.Errors = append(r.Errors, ingest.Clean(err.Error()))
	}
}

// Text gives a report for a person. With every set it lists the sessions that are fine too, as far as they fit.
func (r Report) Text(every bool) string {
	const mostFine = 40
	var text strings.Builder
	counts := map[Level]int{}
	for _, s := range r.Sessions {
		if counts[s.Level]++; s.Level == OK && (!every || counts[OK] > mostFine) && s.Error == "" {
			continue
		}
		fmt.Fprintf(&text, "%-8s %7s  %s\n", s.Level, Size(s.Bytes), s.label())
		lines := s.Steps
		if len(s.Bloat) > 0 {
			lines = append([]string{"taken up by " + s.Bloat.causes()}, lines...)
		}
		if s.Waiting != "" {
			lines = append(slices.Clone(lines), "not retired: "+s.Waiting)
		}
		for _, line := range lines {
			fmt.Fprintf(&text, "%18s%s\n", "", line)
		}
	}
	if len(r.Sessions) == 0 {
		return "No sessions were found.\n"
	}
	var parts []string
	for _, level := range slices.SortedFunc(maps.Keys(counts), highestFirst) {
		parts = append(parts, fmt.Sprint(counts[level], " ", level))
	}
	return text.String() + "Sessions: " + strings.Join(parts, ", ") + ".\n"
}

func (s *Session) label() string {
	label := fmt.Sprintf("%s %s %s", s.Agent, s.Type, s.Key)
	if s.Name != "" && s.Type != session.MainChat {
		label += " (" + display(s.Name) + ")"
	}
	return label
}
