package eval

import (
	"slices"
	"time"
)

// Report holds every measure of a history.
type Report struct {
	Seed uint64 `json:"seed"`
	// By is the length of each [Period].
	By Step `json:"by"`
	// Sessions is the number that were measured, and Older the number left out for the limit.
	Sessions int `json:"sessions"`
	Older    int `json:"older"`
	// Recorded is the number whose start is in the record of injections.
	Recorded int `json:"recorded"`
	// Measures are those of all the projects together. They leave the cases to Projects.
	Measures []Measure `json:"measures"`
	Projects []Project `json:"projects"`
}

// Project holds one project's measures, in the same order for every project.
type Project struct {
	Key      string    `json:"project"`
	Name     string    `json:"name"`
	Sessions int       `json:"sessions"`
	Recorded int       `json:"recorded"`
	Measures []Measure `json:"measures"`
}

// Measure is one number, with its course over time and the cases behind it.
type Measure struct {
	Definition
	Figure
	// Verdicts has a figure for each verdict that any case has.
	Verdicts []Part   `json:"verdicts"`
	Periods  []Period `json:"periods"`
	// Cases are oldest first.
	Cases []Case `json:"cases"`
}

// Definition says what a measure is.
type Definition struct {
	ID    ID     `json:"id"`
	Title string `json:"title"`
	Unit  Unit   `json:"unit"`
	// Better is "higher" or "lower".
	Better string `json:"better"`
	Basis  Basis  `json:"basis"`
	// Beside names a measure without which this one misleads.
	Beside ID `json:"beside,omitempty"`

	// sum makes one number of the cases' values, which are oldest first.
	sum func([]float64) float64
}

// ID names a measure.
type ID string

// The measures.
const (
	Compression     ID = "compression"
	Kept            ID = "kept"
	Decisions       ID = "decisions"
	DecisionsReplay ID = "decisions_replay"
	Questions       ID = "questions"
	QuestionsReplay ID = "questions_replay"
	Degradation     ID = "degradation"
	Drift           ID = "drift"
	Turns           ID = "turns"
	Calls           ID = "calls"
	Tokens          ID = "tokens"
	Errors          ID = "errors"
	Reuse           ID = "reuse"
)

// Unit says how to read a value.
type Unit string

// The units.
const (
	Share Unit = "share" // from 0 to 1
	Ratio Unit = "ratio" // so many to one
	Count Unit = "count"
)

// Basis says what a measure rests on.
type Basis string

// The bases.
const (
	Observed Basis = "observed" // transcripts and snapshots, as they are stored
	Recorded Basis = "recorded" // what sessions were really given
	Replayed Basis = "replay"   // what they would have been given, worked out now
)

const higher, lower = "higher", "lower"

func definitions() []Definition {
	return []Definition{
		{Compression, "Compression", Ratio, higher, Observed, Kept, median},
		{Kept, "Facts kept by the snapshot", Share, higher, Observed, Compression, mean},
		{Decisions, "Decision survival, as given", Share, higher, Recorded, "", mean},
		{DecisionsReplay, "Decision survival, replayed", Share, higher, Replayed, "", mean},
		{Questions, "Question continuity, as given", Share, higher, Recorded, "", mean},
		{QuestionsReplay, "Question continuity, replayed", Share, higher, Replayed, "", mean},
		{Degradation, "Kept by a crash, of a clean close", Share, higher, Replayed, "", mean},
		{Drift, "Drift: sessions since a signal", Count, lower, Observed, "", last},
		{Turns, "Turns to the first change", Count, lower, Observed, "", median},
		{Calls, "Tool calls to the first change", Count, lower, Observed, "", median},
		{Tokens, "Tokens to it, estimated", Count, lower, Observed, "", median},
		{Errors, "Errors met again", Share, lower, Observed, "", mean},
		{Reuse, "Searches that led to another project", Share, higher, Observed, "", mean},
	}
}

// Figure sums up some cases.
type Figure struct {
	// Value is nil if there are no cases.
	Value    *float64 `json:"value"`
	Count    int      `json:"count"`
	Sessions int      `json:"sessions"`
	// TooFew is set if the cases are from too few sessions to tell anything by the value.
	TooFew bool `json:"too_few"`
}

// Part is the figure of the cases with one verdict.
type Part struct {
	Verdict string `json:"verdict"`
	Figure
}

// Period is the figure of a day, a week or a month. Those without cases are left out.
type Period struct {
	// Start is a date, in local time.
	Start string `json:"start"`
	Figure
}

// Case is one thing that was counted.
type Case struct {
	// Ref opens it in baton show. Other, if set, opens what it was held against.
	Ref     string    `json:"ref"`
	Other   string    `json:"other,omitempty"`
	Time    time.Time `json:"time"`
	Value   float64   `json:"value"`
	Verdict string    `json:"verdict"`
	Text    string    `json:"text"`

	session int64
}

// Step is a length of time.
type Step string

// The steps.
const (
	Day   Step = "day"
	Week  Step = "week"
	Month Step = "month"
)

// start returns the first day of the step that t is in. Weeks start on Monday.
func (s Step) start(t time.Time) string {
	switch t = t.Local(); s {
	case Week:
		t = t.AddDate(0, 0, -(int(t.Weekday())+6)%7)
	case Month:
		t = t.AddDate(0, 0, 1-t.Day())
	}
	return t.Format(time.DateOnly)
}

// fewestSessions is how many sessions must have cases before a figure tells anything.
const fewestSessions = 5

// tally holds the cases of each measure.
type tally map[ID][]Case

func (t tally) add(id ID, cases ...Case) { t[id] = append(t[id], cases...) }

func (t tally) measures(by Step) (measures []Measure) {
	for _, d := range definitions() {
		cases := append([]Case{}, t[d.ID]...)
		slices.SortStableFunc(cases, func(a, b Case) int { return a.Time.Compare(b.Time) })
		m := Measure{Definition: d, Figure: d.figure(cases), Verdicts: []Part{}, Periods: []Period{}, Cases: cases}
		for verdict, group := range grouped(cases, func(c Case) string { return c.Verdict }) {
			m.Verdicts = append(m.Verdicts, Part{verdict, d.figure(group)})
		}
		for start, group := range grouped(cases, func(c Case) string { return by.start(c.Time) }) {
			m.Periods = append(m.Periods, Period{start, d.figure(group)})
		}
		measures = append(measures, m)
	}
	return measures
}

func (d Definition) figure(cases []Case) Figure {
	if len(cases) == 0 {
		return Figure{TooFew: true}
	}
	var values []float64
	sessions := map[int64]bool{}
	for _, c := range cases {
		values, sessions[c.session] = append(values, c.Value), true
	}
	// Drift is a count, and no estimate from a sample.
	return Figure{Value: new(d.sum(values)), Count: len(cases), Sessions: len(sessions), TooFew: len(sessions) < fewestSessions && d.ID != Drift}
}
