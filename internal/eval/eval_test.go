package eval

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// bench is a store that scripted sessions are imported into, an hour apart.
type bench struct {
	t   *testing.T
	env config.Env
	s   *store.Store
	dir string
	now time.Time
	n   int
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	return benchOn(t, "")
}

// benchOn uses a PostgreSQL database, or with no URL, SQLite.
func benchOn(t *testing.T, url string) *bench {
	home := t.TempDir()
	b := &bench{t: t, dir: "/gone/shop", now: time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)}
	var err error
	b.env, err = config.NewEnv(func(name string) string {
		return map[string]string{"HOME": home, "BATON_HOME": home, "BATON_DATABASE_URL": url}[name]
	})
	b.check(err)
	b.s, err = store.Open(t.Context(), b.env)
	b.check(err)
	t.Cleanup(func() { b.check(b.s.Close()) })
	return b
}

func (b *bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func ask(text string) []session.Event {
	return []session.Event{{Kind: session.Prompt, Origin: session.FromOwner, Text: text}}
}

func say(text string) []session.Event {
	return []session.Event{{Kind: session.Reply, Origin: session.FromAssistant, Text: text}}
}

func use(tool session.Tool, command string, outcome session.Outcome, output string) []session.Event {
	tool.CallID = "call"
	return []session.Event{
		{Kind: session.Call, Origin: session.FromAssistant, Text: command, Tool: &tool},
		{Kind: session.Result, Origin: session.FromTool, Text: output, Tool: &session.Tool{CallID: tool.CallID, Outcome: outcome}},
	}
}

func change(file string) []session.Event {
	return use(session.Tool{Action: session.Edit, Files: []string{file}}, "", session.Succeeded, "")
}

func run(command, output string) []session.Event {
	return use(session.Tool{Action: session.Run}, command, session.Succeeded, output)
}

func fail(command, output string) []session.Event {
	return use(session.Tool{Action: session.Run}, command, session.Failed, output)
}

func (b *bench) session(steps ...[]session.Event) store.Record {
	b.t.Helper()
	b.n, b.now = b.n+1, b.now.Add(time.Hour)
	part := &agent.Part{Session: session.Session{Key: session.Key{Agent: "generic", ID: fmt.Sprint("s", b.n)}}, Events: slices.Concat(steps...)}
	for i := range part.Events {
		e := &part.Events[i]
		e.ID, e.Time, e.Dir, e.Branch = fmt.Sprint(b.n, ".", i), b.now.Add(time.Duration(i)*time.Second), b.dir, "retries"
	}
	_, err := worker.Import{Part: part}.Do(b.t.Context(), b.env)
	b.check(err)
	s, err := b.s.Session(b.t.Context(), part.Session.Key)
	b.check(err)
	return s
}

func (b *bench) gave(s store.Record, occasion session.Occasion, text string) {
	b.t.Helper()
	b.check(b.s.Update(b.t.Context(), func(tx *store.Tx) error {
		return tx.SaveInjection(b.t.Context(), s, session.Injection{Time: s.Began, Occasion: occasion, Project: s.Project, Audience: session.OwnerOnly, Text: text})
	}))
}

// spoil rewrites a session's stored snapshot.
func (b *bench) spoil(s store.Record, edit func(*session.Work)) {
	b.t.Helper()
	works, err := b.s.WorksOf(b.t.Context(), store.Everywhere(), s)
	b.check(err)
	edit(&works[0])
	b.check(b.s.Update(b.t.Context(), func(tx *store.Tx) error { return tx.SaveSnapshots(b.t.Context(), s, works[0], works) }))
}

func without(words string) func(*session.Work) {
	return func(w *session.Work) {
		w.Items = slices.DeleteFunc(w.Items, func(item session.Item) bool { return strings.Contains(item.Text, words) })
	}
}

func (b *bench) report(scope store.Scope, o Options) Report {
	b.t.Helper()
	report, err := Run(b.t.Context(), b.s.Reader, scope, o)
	b.check(err)
	return report
}

// measure also checks that each case can be opened.
func (b *bench) measure(id ID) Measure {
	b.t.Helper()
	measures := b.report(store.Everywhere(), Options{}).Projects[0].Measures
	m := measures[slices.IndexFunc(measures, func(m Measure) bool { return m.ID == id })]
	for _, c := range m.Cases {
		for _, ref := range []string{c.Ref, cmp.Or(c.Other, c.Ref)} {
			_, err := search.Resolve(b.t.Context(), b.s.Reader, store.Everywhere(), ref)
			b.check(err)
		}
	}
	return m
}

func (b *bench) expect(id ID, value float64, verdicts string) {
	b.t.Helper()
	if m := b.measure(id); m.Value == nil || *m.Value != value || m.verdicts() != verdicts {
		b.t.Errorf("%s has the cases %+v; want %v from %s", id, m.Cases, value, verdicts)
	}
}

const (
	task   = "Add retries to the webhook sender."
	choice = "I chose exponential backoff rather than a fixed delay, because receivers recover slowly."
	doubt  = "Should parked deliveries expire after thirty days?"
)

func (b *bench) retries() store.Record {
	return b.session(ask(task), run("cat send.go", strings.Repeat("func send() {}\n", 900)), change("send.go"), say("Deliveries now retry. "+choice+"\n\n"+doubt))
}

func (b *bench) otherWork() store.Record {
	return b.session(ask("Translate the invoice footer into Dutch."), change("invoice.html"), say("The footer is now Dutch."))
}

func TestASnapshotThatGrowsCompressesLessAndOneThatIsGuttedKeepsLess(t *testing.T) {
	b := newBench(t)
	s := b.retries()
	b.expect(Kept, 1, "4 kept")
	before := *b.measure(Compression).Value
	b.spoil(s, func(w *session.Work) { w.Items[0].Text += strings.Repeat(" Padding.", 100) })
	if padded := *b.measure(Compression).Value; padded >= before {
		t.Errorf("padding took compression from %v to %v", before, padded)
	}
	b.spoil(s, func(w *session.Work) { w.Snapshot = session.Snapshot{} })
	if gutted := *b.measure(Compression).Value; gutted <= before {
		t.Errorf("gutting took compression from %v to %v", before, gutted)
	}
	b.expect(Kept, 0, "4 lost")
}

func TestAReplayIsNeverPassedOffAsARecordAndFallsWithTheSnapshot(t *testing.T) {
	b := newBench(t)
	s := b.retries()
	b.otherWork()
	for _, id := range []ID{Decisions, Questions} {
		if m := b.measure(id); m.Value != nil || !m.TooFew {
			t.Errorf("with no injections, %s is %+v", id, m)
		}
	}
	b.expect(DecisionsReplay, 1, "1 survived")
	b.expect(QuestionsReplay, 1, "1 carried")
	b.spoil(s, without("backoff"))
	b.expect(DecisionsReplay, 0, "1 lost")
	b.expect(QuestionsReplay, 1, "1 carried")
	b.spoil(s, without("expire"))
	b.expect(QuestionsReplay, 0, "1 dropped")
}

func TestSurvivalGoesByWhatWasGivenAndNotByTheSnapshot(t *testing.T) {
	b := newBench(t)
	b.retries()
	next := b.otherWork()
	b.gave(next, session.OnStart, "")
	b.gave(next, session.OnCompaction, choice)
	b.expect(Decisions, 0, "1 lost")
	b.expect(Questions, 0, "1 dropped")
	b.expect(DecisionsReplay, 1, "1 survived")
	b.gave(next, session.OnPrompt, "- "+choice+"\n- "+doubt)
	b.expect(Decisions, 1, "1 survived")
	b.expect(Questions, 1, "1 carried")
}

func TestAQuestionIsFollowedUntilItIsAnsweredOrDropped(t *testing.T) {
	for name, third := range map[string][]session.Event{
		"resolved outright":     ask("Parked deliveries expire after ninety days."),
		"resolved by a yes":     slices.Concat(ask("Go on."), say(doubt), ask("Yes.")),
		"dropped":               ask("Tidy the readme."),
		"dropped, if mentioned": slices.Concat(ask("Tidy the readme."), say("I have not looked at whether parked deliveries expire after thirty days.")),
	} {
		t.Run(name, func(t *testing.T) {
			b, verdict := newBench(t), prose.Words(name).First()
			b.retries()
			b.gave(b.otherWork(), session.OnStart, doubt)
			b.gave(b.session(third, say("Done.")), session.OnStart, "The footer is now Dutch.")
			b.expect(Questions, map[string]float64{"resolved": 1}[verdict], "1 "+verdict)
		})
	}
}

func TestACrashThatLosesItsTurnDegradesMore(t *testing.T) {
	b := newBench(t)
	record := b.session(ask(task), change("send.go"), say("Deliveries now retry."),
		ask("Park failed deliveries in a dead letter table."), change("dead.go"), change("schema.sql"), say("They are parked."))
	b.expect(Degradation, 1, "8 whole")

	h := &history{Reader: b.s.Reader, scope: store.Everywhere(), tally: tally{}, cuts: 8}
	s, err := h.study(t.Context(), record)
	b.check(err)
	sound := pastOf(t.Context(), h.Reader, record)
	b.check(h.degradation(s, func(seq int, killed bool) (string, error) {
		// This is a memory that saves only when a turn ends.
		for i := len(s.spans) - 1; killed && i >= 0; i-- {
			if s.spans[i].from <= seq {
				return sound(s.spans[i].from-1, killed)
			}
		}
		return sound(seq, killed)
	}))
	m := h.tally.measures(Day)[slices.Index(IDs(), string(Degradation))]
	if *m.Value > 0.5 || m.verdicts() != "8 poorer" || !strings.Contains(m.Cases[7].Text, "file: dead.go") {
		t.Errorf("got %v from %+v", *m.Value, m.Cases)
	}
}

func TestTheSeedAloneDecidesTheCuts(t *testing.T) {
	b := newBench(t)
	b.session(ask(task), slices.Repeat(change("send.go"), 30), say("Deliveries now retry."))
	cuts := func(seed uint64) Report { return b.report(store.Everywhere(), Options{Seed: seed}).Only(Degradation) }
	if first := cuts(1); first.Details() != cuts(1).Details() || first.Details() == cuts(2).Details() {
		t.Errorf("seed 1 gives:\n%s\nseed 2 gives:\n%s", first.Details(), cuts(2).Details())
	}
}

func TestDriftGrowsUntilASignal(t *testing.T) {
	b := newBench(t)
	signals := [][]session.Event{
		run("git push", "To example.com:shop\n 1a2b3c4..5d6e7f8  retries -> retries"),
		run("gh pr create --fill", "https://example.com/shop/pull/7"),
		run("git merge main", "Fast-forward"),
		run("git merge main 2>&1 | tail", "Merge made by the 'ort' strategy."),
	}
	for _, signal := range signals {
		b.otherWork()
		b.session(ask(task), change("send.go"), fail("git push", " ! [rejected] retries (fetch first)"), run("git merge main", "Already up to date."), say("The push was refused."))
		b.session(ask(task), change("send.go"), signal, say("It is out."))
	}
	var runs []float64
	for _, c := range b.measure(Drift).Cases {
		runs = append(runs, c.Value)
	}
	if want := slices.Repeat([]float64{1, 2, 0}, len(signals)); !reflect.DeepEqual(runs, want) {
		t.Errorf("got %v, want %v", runs, want)
	}
}

func TestASessionThatOnlyPushesEndsARun(t *testing.T) {
	b := newBench(t)
	b.otherWork()
	b.otherWork()
	b.session(ask("push"), run("git push", "To example.com:shop\n 1a2b3c4..5d6e7f8  retries -> retries"), say("Pushed."))
	b.expect(Drift, 0, "1 no signal, 1 signal")
}

func TestASlowerStartCostsMoreTurnsCallsAndTokens(t *testing.T) {
	b := newBench(t)
	b.session(ask(task), change("send.go"), run("cat long.txt", strings.Repeat("after ", 4000)), say("Done."))
	b.expect(Turns, 1, "1 no record")
	b.expect(Calls, 1, "1 no record")
	b.expect(Tokens, float64(len(task)/model.BytesPerToken), "1 no record")
	refused := use(session.Tool{Action: session.Edit, Files: []string{"send.go"}}, "", session.Refused, "")
	slow := b.session(ask(task), run("ls > /tmp/list", ""), say("Where?"), ask("In send.go."), refused, say("May I?"), ask("Yes."), run("sed -i s/a/b/ send.go", ""))
	b.expect(Turns, 2, "2 no record")
	b.expect(Calls, 2, "2 no record")
	unaided := *b.measure(Tokens).Value
	b.gave(slow, session.OnStart, strings.Repeat("x", 800))
	b.expect(Tokens, unaided+800/model.BytesPerToken/2, "1 given something, 1 no record")
}

func TestAnErrorCountsWhenAnotherSessionMeetsIt(t *testing.T) {
	b := newBench(t)
	missing := fail("go test ./...", "send.go:12:2: undefined: backoffPolicy")
	b.session(ask(task), missing, missing, say("It does not build."))
	b.expect(Errors, 0, "1 new")
	b.session(ask(task), fail("go test ./...", "send.go:40:9: undefined: backoffPolicy"), say("It does not build."))
	b.expect(Errors, 0.5, "1 met again, 1 new")
	b.session(ask(task), run("go test ./... 2>&1 | tail", "send.go:7:1: undefined: backoffPolicy"), run("cat build.log", "dead.go:1:1: undefined: parkingLot"), say("No."))
	b.expect(Errors, 2.0/3, "2 met again, 1 new")
}

func TestReuseFallsWhenAnotherProjectsHitsGoUnopened(t *testing.T) {
	b := newBench(t)
	b.dir = "/gone/mailer"
	theirs := b.retries()
	b.dir = "/gone/shop"
	tool := func(name, argument, value string, outcome session.Outcome) []session.Event {
		return use(session.Tool{Name: "mcp__baton__" + name, Args: []session.Arg{{Name: argument, Value: value}}}, "", outcome, "")
	}
	searches := tool("search", "query", "backoff", session.Succeeded)
	ours := b.session(ask(task), searches, tool("show", "ref", theirs.Ref()+":6", session.Succeeded), say("The mailer has one."))
	b.session(ask(task), run("baton search backoff", ""), run("baton show "+theirs.Ref(), ""), say("The mailer has one."))
	b.expect(Reuse, 1, "2 another project")
	b.session(ask(task), searches, tool("show", "ref", "no-such-session", session.Failed), searches, tool("show", "ref", ours.Ref(), session.Succeeded), say("None."))
	b.expect(Reuse, 0.5, "2 another project, 1 nothing opened, 1 this project")
	b.session(ask(task), searches, run("baton show mistyped 2>&1 | head", ""), say("None."))
	b.expect(Reuse, 0.4, "2 another project, 1 not found, 1 nothing opened, 1 this project")

	for confined, want := range map[bool]float64{false: 0.4, true: 0} {
		scope := store.Scope{Projects: []string{ours.Project}, Audience: session.OwnerOnly, Confined: confined}
		if m := b.report(scope, Options{}).Only(Reuse).Measures[0]; *m.Value != want {
			t.Errorf("in the scope %+v, reuse is %v", scope, *m.Value)
		}
	}
}

func TestAReportKeepsToItsScopeAndLimitAndSaysWhenThereAreTooFew(t *testing.T) {
	b := newBench(t)
	b.dir = "/gone/mailer"
	mailer := b.retries()
	b.dir = "/gone/shop"
	var shop store.Record
	for range fewestSessions {
		b.now = b.now.Add(24 * time.Hour)
		shop = b.otherWork()
	}
	member := store.Scope{Projects: []string{shop.Project}, Audience: session.OwnerOnly, Confined: true}
	report := b.report(member, Options{}).Only(Kept)
	if kept := report.Projects[0].Measures[1]; len(report.Projects) != 1 || kept.TooFew || len(kept.Periods) != fewestSessions || !kept.Periods[0].TooFew {
		t.Errorf("got %+v", report)
	}
	if report = b.report(member, Options{Limit: 2}); report.Older != 3 || !strings.Contains(report.Text(), tooFew) || !strings.Contains(report.Text(), "3 older sessions") {
		t.Errorf("got %s", report.Text())
	}
	member.Projects = append(member.Projects, mailer.Project)
	if report = b.report(member, Options{}); len(report.Projects) != 2 || report.Sessions != 6 || *report.Only(Drift).Measures[0].Value != fewestSessions {
		t.Errorf("got %s", report.Text())
	}
}

func TestBothEnginesGiveTheSameReport(t *testing.T) {
	t.Parallel()
	var reports []Report
	for _, url := range []string{"", pgtest.Database(t)} {
		b := benchOn(t, url)
		first := b.retries()
		b.gave(b.otherWork(), session.OnStart, choice)
		b.session(ask(task), run("baton search backoff", ""), run("baton show "+first.Ref(), ""), fail("go test ./...", "send.go:12:2: undefined: backoffPolicy"), say("No."))
		b.expect(Decisions, 1, "1 survived")
		reports = append(reports, b.report(store.Everywhere(), Options{}))
	}
	if reports[0].Details() != reports[1].Details() {
		t.Errorf("SQLite gives:\n%s\nPostgreSQL gives:\n%s", reports[0].Details(), reports[1].Details())
	}
}
