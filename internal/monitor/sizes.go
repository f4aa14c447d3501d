package monitor

import "context"

// Gauge is a session beside the thresholds that it is held to.
type Gauge struct {
	*Session
	// Thresholds are the bytes at which it reaches notice, warning and critical.
	Thresholds [len(levels)]int64 `json:"thresholds"`
}

// Sizes is like [Monitor.Stats], but does not read the large sessions to say what takes them up.
func (m Monitor) Sizes(ctx context.Context) (sizes []Gauge, errors []string) {
	c := m.begin()
	c.measure(ctx, true)
	own := map[*Session]*rules{}
	for _, w := range c.watched {
		own[w.Session] = w.rules
	}
	for _, s := range c.report.Sessions {
		r := own[s]
		if r == nil {
			r = c.first
		}
		sizes = append(sizes, Gauge{s, r.limits(s.Type)})
	}
	return sizes, c.report.Errors
}
