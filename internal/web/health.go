package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/solution"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (c *call) stats() (any, error) {
	var out struct {
		Agents []store.AgentStats `json:"agents"`
	}
	err := c.readIn(func(r store.Reader, scope store.Scope) (err error) {
		out.Agents, err = r.Stats(c.Context(), scope)
		return err
	})
	return out, err
}

func (c *call) measures() (any, error) {
	var report eval.Report
	err := c.readIn(func(r store.Reader, scope store.Scope) (err error) {
		report, err = eval.Run(c.Context(), r, scope, eval.Options{Checkouts: c.Caller.Local})
		return err
	})
	return report, err
}

// sizes returns the agents' sessions that are nearest to their thresholds.
func (c *call) sizes() (any, error) {
	page, err := c.paging(12)
	if err != nil {
		return nil, err
	}
	sizes, problems := worker.NewMonitor(c.Env).Sizes(c.Context())
	shown, _ := pageOf(sizes, page)
	return struct {
		Sessions []monitor.Gauge `json:"sessions"`
		Total    int             `json:"total"`
		Errors   []string        `json:"errors"`
	}{shown, len(sizes), problems}, nil
}

type daySpent struct {
	Day    string `json:"day"`
	Tokens int    `json:"tokens"`
}

// spend returns the last 30 days of the ledger.
func (c *call) spend() (any, error) {
	const days = 30
	settings, err := config.LoadSettings(c.Env)
	if err != nil {
		return nil, err
	}
	first := time.Now().AddDate(0, 0, 1-days)
	calls, err := model.Calls(c.Env.Home, first)
	var spent []daySpent
	for i := range days {
		day := first.AddDate(0, 0, i)
		spent = append(spent, daySpent{day.Format(time.DateOnly), model.SpentOn(day, calls)})
	}
	return struct {
		Model       string      `json:"model"`
		DailyTokens int         `json:"daily_tokens"`
		Days        []daySpent  `json:"days"`
		Uses        []model.Use `json:"uses"`
	}{model.Choice(c.Env, settings.Model), settings.Model.DailyTokens, spent, model.Uses(calls)}, err
}

func (c *call) devices() (any, error) {
	out := struct {
		replica.Status
		Hub *replica.TeamStatus `json:"hub,omitempty"`
	}{Status: replica.Status{Devices: []replica.DeviceStatus{}, Ways: []replica.WayStatus{}}}
	err := c.read(func(r store.Reader) (err error) {
		if replica.Paired(c.Env.Home) {
			out.Status, err = replica.StatusOf(c.Context(), r, c.Env.Home)
		}
		if err == nil && replica.Joined(c.Env.Home) {
			out.Hub = new(replica.TeamStatus)
			*out.Hub, err = replica.TeamStatusOf(c.Context(), r, c.Env.Home)
		}
		return err
	})
	return out, err
}

type docEntry struct {
	Path      string        `json:"path"`
	Title     string        `json:"title"`
	Date      string        `json:"date"`
	Type      solution.Type `json:"type"`
	Generated bool          `json:"generated"`
}

// docs lists the solution docs, the latest first.
func (c *call) docs() (any, error) {
	entries := []docEntry{}
	err := c.readIn(func(r store.Reader, scope store.Scope) error {
		docs, err := c.solutions(r, scope)
		for _, d := range docs {
			entries = append(entries, docEntry{d.Path, ingest.Clean(cmp.Or(d.Title, d.Name)), d.Date, cmp.Or(d.Type, solution.None), d.IsGenerated()})
		}
		return err
	})
	slices.SortStableFunc(entries, func(a, b docEntry) int { return cmp.Compare(b.Date, a.Date) })
	return struct {
		Docs []docEntry `json:"docs"`
	}{entries}, err
}

func (c *call) solutions(r store.Reader, scope store.Scope) ([]*solution.Doc, error) {
	checkouts, err := c.checkouts(r, scope)
	if err != nil {
		return nil, err
	}
	folders := solution.Folders(c.Env.Home, "", func(key string) bool { return scope.AllProjects || slices.Contains(scope.Projects, key) })
	for _, at := range checkouts {
		folders = append(folders, solution.Usual(at.Root))
	}
	return solution.Unforgotten(c.Context(), r, solution.Find(folders, nil))
}
