package config

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// Gaps are the times when capture was off. They are kept because transcripts
// are read after the fact: what was said in a gap must stay out of every later
// import. The file has one line per change, "off TIME" or "on TIME".
type Gaps struct {
	path    string
	changes []change
	// cut is set if the last line has no end, as after a full disk.
	cut bool
}

type change struct {
	off bool
	at  time.Time
}

// Pauses returns the gaps that apply to every session.
func Pauses(home Home) (Gaps, error) {
	return loadGaps(filepath.Join(home.Gaps(), "all"))
}

// SessionGaps returns the gaps in which one session ran under BATON_OFF.
func SessionGaps(home Home, agent, id string) (Gaps, error) {
	return loadGaps(filepath.Join(home.Gaps(), session.Hash(agent, id)))
}

func loadGaps(path string) (Gaps, error) {
	data, err := safefile.Read(path)
	gaps := Gaps{path: path, cut: len(data) > 0 && data[len(data)-1] != '\n'}
	for line := range strings.Lines(string(data)) {
		state, stamp, _ := strings.Cut(strings.TrimSpace(line), " ")
		if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			gaps.changes = append(gaps.changes, change{off: state == "off", at: at})
		}
	}
	return gaps, err
}

// Off reports whether capture is off now.
func (g Gaps) Off() bool {
	return len(g.changes) > 0 && g.changes[len(g.changes)-1].off
}

// Cover reports whether capture was off at t. An unknown time counts as now.
func (g Gaps) Cover(t time.Time) bool {
	off := false
	for _, c := range g.changes {
		if t.IsZero() || !c.at.After(t) {
			off = c.off
		}
	}
	return off
}

// Switch turns capture off or on from now.
func (g Gaps) Switch(off bool, now time.Time) error {
	if g.Off() == off {
		return nil
	}
	state := "on "
	if off {
		state = "off "
	}
	if g.cut {
		state = "\n" + state
	}
	return safefile.Append(g.path, state+now.UTC().Format(time.RFC3339Nano)+"\n")
}
