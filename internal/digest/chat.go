package digest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// A chat has no one task to sum up. Its snapshot is the exchange itself: the
// latest turns, and those of the earlier ones in which something lasting was said.
const (
	latestTurns, lastingTurns = 10, 24
	// wholeChatTurns is how many turns are not thinned.
	wholeChatTurns = 40
	// The last few turns are quoted at length.
	fullTurns, fullShown, briefShown = 3, 300, 140

	// rankSaid is that of any turn. Each sign of something lasting adds rankSign.
	rankSaid, rankSign, rankSummary = 10, 15, 75
	mostSigns                       = 3
)

// chatOutline writes up a conversation's session, with a work for each audience.
func (d *Digest) chatOutline(s session.Session) Outline {
	readings := map[*turn]*reading{}
	lines := byBranch(d.Turns)
	work := func(l line) session.Work {
		return d.account(telling(l.turns), readings).chatWork(s, l, len(lines) == 1)
	}
	out := Outline{Whole: work(line{place: d.last().Place, turns: d.Turns})}
	if out.Branches = []session.Work{out.Whole}; len(lines) > 1 {
		out.Whole.Audience, out.Branches = session.Unknown, nil
		for _, l := range lines {
			out.Branches = append(out.Branches, work(l))
		}
	}
	lost := 0
	for i, t := range d.Turns {
		if t.Cleared {
			lost = i + 1
		}
		if t.isExchange() {
			out.Story = append(out.Story, t.exchange(session.Story, t.Prompt.Text, briefShown))
		}
	}
	for _, l := range byBranch(d.Turns[:lost]) {
		out.Lost = append(out.Lost, work(l))
	}
	out.Story = identify(out.Story)
	return out
}

// telling returns the turns that are worth a close reading, since a chat may run to
// thousands: the first few, the last few, and the latest in which something was done.
func telling(turns []*turn) (picked []*turn) {
	for i, t := range slices.Backward(turns) {
		if i < fullTurns || i >= len(turns)-fullTurns || len(t.Steps)+len(t.Notes) > 0 && len(picked) < wholeChatTurns {
			picked = append(picked, t)
		}
	}
	slices.Reverse(picked)
	return picked
}

// chatWork leaves a compaction's summary out unless alone is set, as it may tell of other audiences' turns.
func (a *account) chatWork(s session.Session, l line, alone bool) session.Work {
	w := a.work(s, l.place)
	var items []session.Item
	for _, t := range slices.Backward(l.turns) {
		if alone && t.Summary.Text != "" {
			item := fact(session.Happened, rankSummary, "The assistant's summary at its last compaction:", t.Summary)
			item.Quote = prose.Clip(prose.Plain(t.Summary.Text), 2*fullShown)
			items = append(items, item)
			break
		}
	}
	items = append(items, exchanges(l.turns)...)
	// An assistant also does real work for its owner, which is told as any other's is.
	if l.place.Audience == session.OwnerOnly && len(w.TouchedFiles)+len(w.ErrorsEncountered)+len(w.OpenTodos) > 0 {
		items = append(items, slices.DeleteFunc(w.Items, func(item session.Item) bool {
			return item.Section == session.Happened || item.Section == session.Next && w.CutOff || item.Role != ""
		})...)
	} else {
		w.Decisions = []string{}
	}
	w.Items, w.Continues, w.Uncommitted = identify(items), false, nil
	w.Objective = cmp.Or(w.Objective, s.Name)
	if last := a.last(); w.Weight < session.Changed && last.lastReply().Text != "" {
		// The last reply is seldom to the first message.
		if w.Outcome = prose.Plain(last.lastReply().Text); last.Prompt.Event != a.goal().Event && last.Prompt.Text != "" {
			w.Outcome = "Last, to " + quoted(prose.Clip(last.Prompt.Text, lineShown/3)) + ": " + w.Outcome
		}
		w.Outcome = prose.Clip(w.Outcome, lineShown)
	}
	if s.Type != session.CronChat {
		w.Weight = max(w.Weight, session.Discussed)
	}
	return w
}

// exchanges picks the turns to keep, oldest first. Of those that say the same, it keeps the last.
func exchanges(turns []*turn) []session.Item {
	turns = slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return !t.isExchange() })
	var picked []int
	seen := map[string]bool{}
	pick := func(i int) {
		terms := prose.TermsOf(turns[i].Prompt.Text)
		words := turns[i].Author + "\n" + strings.Join(terms, " ")
		// A bare "yes" says something else each time.
		if !seen[words] || len(terms) < 2 || i >= len(turns)-fullTurns {
			seen[words], picked = true, append(picked, i)
		}
	}
	i := len(turns) - 1
	for ; i >= 0 && len(picked) < latestTurns; i-- {
		pick(i)
	}
	for signs := mostSigns; signs >= 0; signs-- {
		for j := i; j >= 0 && len(picked) < latestTurns+lastingTurns; j-- {
			if turns[j].Signs == signs {
				pick(j)
			}
		}
	}
	slices.Sort(picked)
	var items []session.Item
	for _, i := range picked {
		t := turns[i]
		text, shown := t.Prompt.Text, fullShown
		if i < len(turns)-fullTurns {
			text, _ = mostLasting(text)
			shown = briefShown
		}
		item := t.exchange(session.Said, text, shown)
		item.Rank = rankSaid + rankSign*t.Signs
		items = append(items, item)
	}
	return items
}

// Signs says how likely a sentence from a chat is to matter later: 0 for a question or
// filler, 1 for any statement, 2 for one about the speaker, and 3 for one that asks to be kept.
func Signs(sentence string) int {
	_, signs := mostLasting(sentence)
	return signs
}

// mostLasting returns a message from the sentence that is likeliest to matter
// later, and counts the signs of that, up to mostSigns. A short message stays whole.
func mostLasting(message string) (text string, signs int) {
	text = prose.Plain(message)
	from := 0
	for _, sentence := range prose.Split(text) {
		words, n := prose.Words(sentence), 0
		switch {
		case prose.IsQuestion(sentence) || prose.IsFiller(sentence) || words.Len() < 3:
		case words.HasAny("remember", "don't forget", "do not forget", "keep in mind", "note that", "from now on", "always", "never", "call me", "allergic"):
			n = mostSigns
		case words.HasAny("i am", "i'm", "my", "our", "prefer", "i like", "i love", "i hate", "i live", "i work", "i have", "i can't", "we will", "we'll", "decided", "agreed", "deadline", "moved to"):
			n = 2
		default:
			n = 1
		}
		if n > signs {
			signs, from = n, max(0, strings.Index(text, sentence))
		}
	}
	if from > 0 && len(text) > briefShown {
		text = "…" + text[from:]
	}
	return text, signs
}

func (t *turn) isExchange() bool {
	return t.Past == nil && (t.Prompt.Text != "" || len(t.Replies) > 0)
}

// exchange gives a turn on one line: who wrote what, and the reply.
func (t *turn) exchange(section session.Section, message string, shown int) session.Item {
	var sources []said
	var replies []string
	text := t.Began.UTC().Format(time.DateOnly) + " Assistant, unprompted: "
	if t.Prompt.Text != "" {
		text = t.Began.UTC().Format(time.DateOnly) + " " + t.speaker() + ": " + quoted(prose.Clip(message, shown)) + " → "
		sources = append(sources, t.Prompt)
	}
	for _, reply := range t.Replies {
		sources, replies = append(sources, reply), append(replies, prose.Plain(prose.Head(reply.Text, 2*shown)))
	}
	if len(replies) == 0 {
		return fact(section, 0, text+"no reply", sources...)
	}
	return fact(section, 0, text+quoted(prose.Clip(strings.Join(replies, " "), shown)), sources...)
}

// speaker names a turn's author so that nobody can pass for the owner by their choice of name.
func (t *turn) speaker() string {
	const longestName = 40
	name := prose.Clip(strings.Map(func(r rune) rune {
		if strings.ContainsRune("():“”→", r) {
			return -1
		}
		return r
	}, t.Author), longestName)
	switch origin := t.Prompt.Origin; {
	case origin == session.FromOwner && name == "":
		return "The owner"
	case origin == session.FromOwner:
		return name + " (the owner)"
	case origin != session.FromPerson:
		return "Task"
	case strings.Contains(strings.ToLower(name), "owner"):
		return name + " (a contact)"
	}
	return cmp.Or(name, "Someone")
}
