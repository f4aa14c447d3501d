package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// Outcome names something that is measured of a run.
type Outcome string

// The outcomes. Those that count calls and tokens come from the agent's transcript, if one is found.
const (
	Passed         Outcome = "check_passed"
	Seconds        Outcome = "seconds"
	ToolCalls      Outcome = "tool_calls"
	CallsToChange  Outcome = "calls_to_first_change"
	AllTokens      Outcome = "tokens_estimated"
	TokensToChange Outcome = "tokens_to_first_change"
	Files          Outcome = "files_changed"
	Lines          Outcome = "lines_changed"
)

// readTranscript measures the session that ran in a worktree. Its subagents are left out, as they are in a history.
func (p Pairing) readTranscript(ctx context.Context, w worktree, t *Trial) error {
	r, seen := newReading(), map[string]bool{}
	for _, host := range all.Hosts() {
		for _, path := range host.Near(p.Env, w.dir, time.Now()) {
			// Another session's file may be near too, and be unreadable.
			_, _ = ingest.File{Reader: host, Path: path}.Has(ctx, func(part *agent.Part) bool {
				dir := ""
				for _, e := range part.Events {
					id := cmp.Or(e.Identity, e.ID)
					if dir = cmp.Or(e.Dir, dir); part.Session.Parent == "" && config.Within(w.Root, project.RealPath(dir)) && !seen[id] {
						seen[id] = true
						e.Seq, e.Place = len(seen), session.Place{Root: w.Root}
						r.add(e)
					}
				}
				return false
			})
		}
	}
	if r.turns > 0 {
		t.Values[ToolCalls], t.Values[AllTokens] = float64(r.calls), float64((r.bytes+t.Given)/model.BytesPerToken)
	}
	if r.firstChange.seq > 0 {
		t.Values[CallsToChange], t.Values[TokensToChange] = float64(r.untilChange.calls), float64((r.untilChange.bytes+t.Given)/model.BytesPerToken)
	}
	return ctx.Err()
}

// Comparison is what came of paired runs.
type Comparison struct {
	Command []string `json:"command"`
	// Runs are in the order they were made.
	Runs        []Trial      `json:"runs"`
	Differences []Difference `json:"differences"`
}

// Difference is how one outcome differs within pairs: with baton, less without.
type Difference struct {
	Outcome Outcome `json:"outcome"`
	// Pairs is the number in which both runs succeeded and have the outcome. With and Without are their means.
	Pairs   int     `json:"pairs"`
	With    float64 `json:"with"`
	Without float64 `json:"without"`
	Mean    float64 `json:"mean"`
	Least   float64 `json:"least"`
	Most    float64 `json:"most"`
	// Deviation is the standard deviation, and Interval the mean's 95% confidence interval. One pair has neither.
	Deviation *float64    `json:"deviation"`
	Interval  *[2]float64 `json:"interval"`
	TooFew    bool        `json:"too_few"`
}

// FewestPairs is how many pairs it takes to tell anything. Fewer may all agree by chance, and so show no spread.
const FewestPairs = 5

func compare(command []string, trials []Trial) Comparison {
	c := Comparison{Runs: trials, Differences: []Difference{}}
	for _, word := range command {
		c.Command = append(c.Command, ingest.Clean(word))
	}
	for _, outcome := range []Outcome{Passed, Seconds, ToolCalls, CallsToChange, AllTokens, TokensToChange, Files, Lines} {
		var with, without, differences []float64
		for i := 1; i < len(trials); i += 2 {
			a, b := trials[i-1], trials[i]
			if !a.With {
				a, b = b, a
			}
			first, hasFirst := a.Values[outcome]
			second, hasSecond := b.Values[outcome]
			if hasFirst && hasSecond && a.Failure == "" && b.Failure == "" && a.Given > 0 {
				with, without, differences = append(with, first), append(without, second), append(differences, first-second)
			}
		}
		if len(differences) > 0 {
			d := differenceOf(differences)
			d.Outcome, d.With, d.Without = outcome, mean(with), mean(without)
			c.Differences = append(c.Differences, d)
		}
	}
	return c
}

func differenceOf(values []float64) Difference {
	n := len(values)
	d := Difference{Pairs: n, Mean: mean(values), Least: slices.Min(values), Most: slices.Max(values), TooFew: n < FewestPairs}
	if n > 1 {
		squares := 0.0
		for _, v := range values {
			squares += (v - d.Mean) * (v - d.Mean)
		}
		d.Deviation = new(math.Sqrt(squares / float64(n-1)))
		margin := studentsT(n-1) * *d.Deviation / math.Sqrt(float64(n))
		d.Interval = &[2]float64{d.Mean - margin, d.Mean + margin}
	}
	return d
}

// studentsT returns the factor of a two-sided 95% interval. Beyond the table, it is right to within 0.02.
func studentsT(freedom int) float64 {
	if table := []float64{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228}; freedom <= len(table) {
		return table[freedom-1]
	}
	return 1.96 + 2.6/float64(freedom)
}

// Text returns the differences as a table.
func (c Comparison) Text() string {
	if len(c.Differences) == 0 {
		return "No pair of runs can be compared.\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s. A difference is the run with baton, less the one without.\n\n", handoff.Count(len(c.Runs), "run"))
	writeRows(&out, func(table *tabwriter.Writer) {
		fmt.Fprintln(table, "outcome\tpairs\twith\twithout\tdifference\trange\t95% interval")
		for _, d := range c.Differences {
			interval, verdict := "", "no clear difference"
			if d.Interval != nil {
				interval = short(d.Interval[0]) + " to " + short(d.Interval[1])
			}
			switch {
			case d.TooFew:
				verdict = "too few pairs to tell"
			case d.Interval[0] > 0:
				verdict = "more with baton"
			case d.Interval[1] < 0:
				verdict = "less with baton"
			}
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\t%s to %s\t%s\t%s\n", strings.ReplaceAll(string(d.Outcome), "_", " "), d.Pairs,
				short(d.With), short(d.Without), short(d.Mean), short(d.Least), short(d.Most), interval, verdict)
		}
	})
	for _, t := range c.Runs {
		if t.Failure != "" || t.With && t.Given == 0 {
			fmt.Fprintf(&out, "Left out: %s\n", t)
		}
	}
	return out.String()
}

// String says in a line how a run went.
func (t Trial) String() string {
	text := fmt.Sprintf("pair %d, without baton: %s s", t.Pair, short(t.Values[Seconds]))
	if t.With {
		text = fmt.Sprintf("pair %d, with baton: %s s, given %d bytes", t.Pair, short(t.Values[Seconds]), t.Given)
	}
	if t.Failure != "" {
		text += ", failed: " + t.Failure
	}
	return text
}
