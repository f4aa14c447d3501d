package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// standing returns what a compaction is apt to lose, in the user's own words.
func (a *account) standing() (items []session.Item) {
	for i := range a.turns {
		for _, rule := range a.rules(i) {
			if rule.Origin == session.FromOwner {
				items = slices.DeleteFunc(items, func(item session.Item) bool { return item.Text == rule.Text })
				items = append(items, fact(session.Constraints, rankFact+min(rule.N, 19), rule.Text, rule.said))
			}
		}
	}
	if latest := a.lastRequest(); latest.Text != "" {
		item := fact(session.Constraints, rankEssential+1, "The user's latest request:", latest.said)
		item.Role, item.Quote = session.Request, abridge(a.inForceSince(readRequest(latest.said), latest.N).Text, requestShown)
		items = slices.Insert(items, 0, item)
	}
	return items
}

// lastRequest returns the owner's last request that means something by itself, or else their first.
func (a *account) lastRequest() (latest spoken) {
	for _, t := range a.turns {
		asked, substantial := spoken{t.Prompt, t.N}, t.request.isSubstantial()
		if t.Past != nil {
			asked = t.Past.Request
		}
		if asked.Origin == session.FromOwner && (latest.Text == "" || substantial && asked.N > latest.N) {
			latest = asked
		}
	}
	return latest
}

// rulesSet returns the rules that were set in a turn, whatever became of them.
func (t *reading) rulesSet() (rules []spoken) {
	if t.Past != nil {
		return t.Past.Rules
	}
	for _, sentence := range t.request.constraints() {
		rules = append(rules, t.spoken(sentence))
	}
	return rules
}

func (t *turn) spoken(sentence string) spoken {
	return spoken{said{Event: t.Prompt.Event, Origin: t.Prompt.Origin, Text: sentence}, t.N}
}

// latestRules returns each of the account's rules as it was last set. Of too many, it leaves out those in the middle.
func (a *account) latestRules() (rules []spoken) {
	for _, t := range a.turns {
		for _, rule := range t.rulesSet() {
			rules = append(slices.DeleteFunc(rules, func(earlier spoken) bool { return earlier.Text == rule.Text }), rule)
		}
	}
	if extra := len(rules) - rulesKept; extra > 0 {
		rules = slices.Delete(rules, rulesKept/3, rulesKept/3+extra)
	}
	return rules
}

// lifted reports whether the user has since taken back all that a rule forbids, and returns the sentences that took back any of it.
func (a *account) lifted(rule spoken) (all bool, leaves []spoken) {
	acts, all := forbidden(rule.Text)
	// An order makes one exception to a rule for all time. Only leave ends it.
	lasting := prose.Words(rule.Text).HasAny("never", "ever", "from now on")
	for _, banned := range acts {
		var leave spoken
		consider := func(s spoken) {
			if s.N > rule.N && s.N >= leave.N && s.Origin == rule.Origin {
				if allowed, outright := allows(s.Text, banned); allowed && (outright || !lasting) {
					leave = s
				}
			}
		}
		for _, s := range a.leaves {
			consider(s)
		}
		for _, t := range a.turns {
			if t.Past == nil && t.N > rule.N && t.request.words.HasAny(banned.verb) {
				for _, sentence := range t.request.typed {
					consider(t.spoken(sentence))
				}
			}
		}
		if leave.Text == "" {
			all = false
		} else if !slices.ContainsFunc(leaves, func(other spoken) bool { return other.Text == leave.Text }) {
			leaves = append(leaves, leave)
		}
	}
	return all && len(acts) > 0, leaves
}

// noteLeaves keeps the sentences of some turns that lift a rule of the old turns that take their place.
func (d *Digest) noteLeaves(leaving, old []*turn, readings map[*turn]*reading) {
	a := &account{leaves: d.Leaves}
	for _, t := range leaving {
		if r := readings[t]; r != nil {
			a.turns = append(a.turns, r)
		} else if !t.Old {
			a.turns = append(a.turns, &reading{turn: t, request: readRequest(t.Prompt)})
		}
	}
	d.Leaves = nil
	for _, t := range old {
		var rules []spoken
		for _, sentence := range readRequest(t.Prompt).constraints() {
			rules = append(rules, t.spoken(sentence))
		}
		if t.Past != nil {
			rules = append(rules, t.Past.Rules...)
		}
		for _, rule := range rules {
			_, leaves := a.lifted(rule)
			d.Leaves = append(d.Leaves, slices.DeleteFunc(leaves, func(s spoken) bool { return slices.Contains(d.Leaves, s) })...)
		}
	}
}

// rules returns the rules of turn i that still hold, quoted, each with the exceptions made since.
func (a *account) rules(i int) (rules []spoken) {
	for _, rule := range a.turns[i].rulesSet() {
		all, leaves := a.lifted(rule)
		if all {
			continue
		}
		rule.Text = quoted(rule.Text)
		for _, leave := range leaves {
			rule.Text += ", and later " + quoted(prose.Clip(leave.Text, quoteShown))
		}
		rules = append(rules, rule)
	}
	return rules
}

// ruleStatements returns the first two rules of each prompt of turn i.
func (a *account) ruleStatements(i int) (found []statement) {
	rules := a.rules(i)
	for j, rule := range rules {
		if j < 2 || rules[j-2].N != rule.N {
			found = append(found, statement{
				text: "The user said: " + rule.Text, kind: decision, score: 3.6, n: rule.N, isRule: true,
				from: said{Event: rule.Event, Origin: rule.Origin}, terms: prose.TermsOf(rule.Text),
			})
		}
	}
	return found
}

// inForce returns one of the turns' requests without the rules that were lifted since.
func (a *account) inForce(r request) request {
	if i := slices.IndexFunc(a.turns, func(t *reading) bool { return t.Prompt.Event == r.Event }); i >= 0 {
		return a.inForceSince(r, a.turns[i].N)
	}
	return r
}

func (a *account) inForceSince(r request, n int) request {
	for _, rule := range r.constraints() {
		if all, _ := a.lifted(spoken{said{Origin: r.Origin, Text: rule}, n}); all && len(r.typed) > 1 {
			r.typed = slices.DeleteFunc(slices.Clone(r.typed), func(sentence string) bool { return sentence == rule })
			r.Text, r.terms = strings.Replace(r.Text, rule, "…", 1), prose.TermsOf(r.typed...)
		}
	}
	return r
}
