package digest

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// An outline reads every turn of the digest, so a long session's old turns are read one last time
// and merged. Each branch is then left with three at most: its work up to the last commit, its work
// since, and, if the session has moved on, the last turn there, which says where that work stopped.
const (
	// When mostWhole turns are whole, all but leastWhole are condensed.
	mostWhole, leastWhole = 48, 32
	// lookAhead is how many turns it may take to see what became of one.
	lookAhead = 4
	// A past has more statements than a handoff has room for.
	statementsKept, rulesKept = 16, 24
	// worthKeeping is low, since a statement gains when later turns come back to its matter.
	worthKeeping = 1
)

// condense merges the old turns, if there are enough of them.
func (d *Digest) condense() {
	if i := len(d.Turns) - mostWhole; i < 0 || d.Turns[i].Old {
		return
	}
	whole := d.Turns[len(d.Turns)-leastWhole:]
	leaving, first := d.Turns[:len(d.Turns)-leastWhole], whole[0]
	readings := map[*turn]*reading{}
	var old []*turn
	for _, l := range byBranch(d.Turns) {
		old = append(old, d.condenseLine(l, first.N, readings)...)
	}
	slices.SortFunc(old, func(a, b *turn) int { return a.N - b.N })
	d.noteLeaves(leaving, old, readings)
	for _, t := range d.Troubles {
		if t.Over && t.Turn < first.N {
			t.Account = d.accountOf(t)
		}
	}
	for i, t := range old {
		if t.Old = true; t.Past == nil {
			t.thin()
			continue
		}
		// Only the next turn can answer a reply, or take the work along.
		next := t.leadsTo(first)
		if t.Past.Loose = t.Past.Loose && next && i == len(old)-1; !next {
			t.Replies = nil
		}
	}
	d.Turns = slices.Concat(old, whole)
	d.Pending = slices.DeleteFunc(d.Pending, func(call pending) bool { return call.Turn < first.N })
}

// condenseLine returns the turns that stand for those of a line before a number.
func (d *Digest) condenseLine(l line, before int, readings map[*turn]*reading) (old []*turn) {
	n := slices.IndexFunc(l.turns, func(t *turn) bool { return t.N >= before })
	var spared []*turn
	if n < 0 {
		n = len(l.turns) - 1
		spared = l.turns[n:]
	}
	if old = l.turns[:n]; slices.ContainsFunc(old, func(t *turn) bool { return !t.Old }) {
		a := d.account(l.turns[:min(n+lookAhead, len(l.turns))], readings)
		chosen, settled := a.choose(nil, worthKeeping), settledTurns(old)
		old = nil
		if settled > 0 {
			old = append(old, a.merge(0, settled, chosen))
		}
		if settled < n {
			loose := a.merge(settled, n, chosen)
			loose.Past.Loose, old = true, append(old, loose)
		}
	}
	old = slices.Concat(old, spared)
	for _, t := range old {
		t.Place = l.place
	}
	return old
}

// settledTurns returns how many turns it takes to cover all that was done to their commits, if they have any.
func settledTurns(turns []*turn) (n int) {
	if !slices.ContainsFunc(turns, func(t *turn) bool { return t.lastStep(committed) != nil }) {
		return 0
	}
	for i, t := range turns {
		if slices.ContainsFunc(t.Steps, func(s step) bool {
			return !slices.Contains([]stepKind{edited, staged, checked, errored, stopped}, s.Kind)
		}) {
			n = i + 1
		}
	}
	return n
}

// merge returns a turn that stands for some of the account's, with the best of their chosen statements.
func (a *account) merge(from, to int, chosen []statement) *turn {
	part := &account{turns: a.turns[from:to]}
	first, last := part.turns[0], part.last()
	m := &turn{
		N: first.N, Head: last.Head, Began: first.Began, Ended: last.Ended, Prompt: part.goal().said, Answered: true, Notes: part.notes(),
		Past: &past{Continues: first.continues(), Request: part.lastRequest(), Rules: part.latestRules()},
	}
	part.record(m.Past)
	if reply := last.lastReply(); reply.Text != "" {
		m.Replies = []said{reply.abridged(thinnedKept)}
	}
	if m.Past.Request.said = m.Past.Request.abridged(thinnedKept); m.N > 0 {
		m.Prompt = m.Prompt.abridged(thinnedKept)
	}
	var turns []*turn
	for _, t := range part.turns {
		if turns, m.Calls = append(turns, t.turn), m.Calls+t.Calls; t.Plan.Text != "" {
			m.Plan, m.Approved = t.Plan.abridged(planShown), t.Approved
		}
	}
	if m.Steps = stepsFor(turns); !m.Approved {
		m.Plan = said{}
	}
	if outcome := a.headlineOf(from, to, m.lastStep(edited) != nil); outcome.text != "" {
		m.Past.Outcome = a.keep(outcome)
	}
	chosen = slices.DeleteFunc(slices.Clone(chosen), func(s statement) bool { return s.turn < from || s.turn >= to || s.leans || s.isRule })
	slices.SortStableFunc(chosen, func(x, y statement) int { return cmp.Compare(y.worth, x.worth) })
	chosen = chosen[:min(statementsKept, len(chosen))]
	slices.SortFunc(chosen, func(x, y statement) int { return x.order - y.order })
	for _, s := range chosen {
		m.Past.Statements = append(m.Past.Statements, a.keep(s))
	}
	return m
}

func (a *account) keep(s statement) kept {
	k := kept{
		spoken: spoken{said{Event: s.from.Event, Origin: s.from.Origin, Text: s.text}, s.n},
		Kind:   s.kind, Score: int(math.Round(100 * s.score)), Skipped: s.skipped, Plain: s.plain, Committed: a.isCommitted(s),
	}
	if s.kind == finding {
		k.Heading = s.heading
	}
	return k
}

// record gives a past the account's entries, with only both ends of what was typed at length.
func (a *account) record(p *past) {
	var lines strings.Builder
	// Those that an earlier past has written come first as a rule, and to read them again each time would take quadratic time.
	for len(a.turns) > 0 && a.turns[0].Past != nil && (len(a.turns) == 1 || a.turns[0].Past.Last < a.turns[1].N) {
		earlier := a.turns[0].Past
		lines.WriteString(earlier.Entries)
		p.Count, p.Last, a = p.Count+earlier.Count, earlier.Last, &account{turns: a.turns[1:]}
	}
	for _, e := range a.entries() {
		if t := e.holder; t.Past == nil && len(t.Prompt.Text) > thinnedKept {
			e.gist = cmp.Or(e.gist, strings.Join(e.typed, " "))
			e.typed = readRequest(t.Prompt.abridged(thinnedKept)).typed
		}
		lines.WriteString(e.line())
		p.Count, p.Last = p.Count+1, e.n
	}
	p.Entries = lines.String()
}

// thin keeps just the gist of a turn that is long past.
func (t *turn) thin() {
	if t.Signs > 0 && len(t.Prompt.Text) > thinnedKept {
		t.Prompt.Text, _ = mostLasting(t.Prompt.Text)
	}
	if t.N > 0 {
		t.Prompt = t.Prompt.abridged(thinnedKept)
	}
	if reply := t.lastReply(); reply.Text != "" {
		t.Replies = []said{reply.abridged(thinnedKept)}
	}
	t.Remark, t.Recap, t.Summary = said{}, said{}, said{}
	t.Steps = slices.DeleteFunc(t.Steps, func(s step) bool { return s.Kind == checked || s.Kind == errored })
}
