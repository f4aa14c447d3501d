package digest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/session"
)

// Typed is what the owner wrote themselves in a prompt, without what they pasted.
type Typed struct {
	session.Place
	Event     string
	Time      time.Time
	Sentences []string
}

// entry is a turn's line of the story, and what was typed in it.
type entry struct {
	// holder is the turn itself, or the one that stands for it.
	holder *turn
	n      int
	began  time.Time
	origin session.Origin
	// prompt and reply are events.
	prompt, reply string
	// gist is empty if it is all that was typed.
	gist, headline string
	typed          []string
}

func (t *reading) entry() entry {
	reply := headline(t.statements)
	e := entry{
		holder: t.turn, n: t.N, began: t.Began, origin: t.Prompt.Origin, prompt: t.Prompt.Event, reply: reply.from.Event,
		headline: reply.text, typed: t.request.typed,
	}
	if gist := t.request.gist(quoteShown); gist != strings.Join(e.typed, " ") {
		e.gist = gist
	}
	return e
}

// line returns an entry's fields between tabs. Each turn loads and saves all the entries of
// its session, and as JSON objects they would cost it several times as much.
func (e entry) line() string {
	fields := append([]string{strconv.Itoa(e.n), strconv.FormatInt(e.began.UnixMilli(), 36), string(e.origin), e.prompt, e.reply, e.gist, e.headline}, e.typed...)
	for i, field := range fields {
		if strings.ContainsAny(field, "\t\n") || strings.HasPrefix(field, `"`) {
			fields[i] = strconv.Quote(field)
		}
	}
	return strings.Join(fields, "\t") + "\n"
}

// pastEntries reads the entries of the turns that t stands for.
func (t *turn) pastEntries() []entry {
	const fixedFields = 7
	entries := make([]entry, 0, t.Past.Count)
	for line := range strings.Lines(t.Past.Entries) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(f) < fixedFields {
			continue // it is damaged, as check will say
		}
		for i, field := range f {
			if strings.HasPrefix(field, `"`) {
				f[i], _ = strconv.Unquote(field) // line has quoted it, as it has written the numbers below
			}
		}
		n, _ := strconv.Atoi(f[0])
		began, _ := strconv.ParseInt(f[1], 36, 64)
		entries = append(entries, entry{
			holder: t, n: n, began: time.UnixMilli(began).UTC(), origin: session.Origin(f[2]), prompt: f[3], reply: f[4],
			gist: f[5], headline: f[6], typed: f[fixedFields:],
		})
	}
	return entries
}

// entries returns one for each turn that the account stands for, in order.
func (a *account) entries() []entry {
	entries := make([]entry, 0, a.length())
	for _, t := range a.turns {
		if t.Past == nil {
			entries = append(entries, t.entry())
		} else {
			entries = append(entries, t.pastEntries()...)
		}
	}
	slices.SortFunc(entries, func(x, y entry) int { return x.n - y.n })
	return entries
}

// story returns an item for each turn, and what the owner typed in them.
func (a *account) story() (items []session.Item, prompts []Typed) {
	items, prompts = slices.Grow(items, a.length()), slices.Grow(prompts, a.length())
	for _, e := range a.entries() {
		if e.origin == session.FromOwner {
			prompts = append(prompts, Typed{Place: e.holder.Place, Event: e.prompt, Time: e.began, Sentences: e.typed})
		}
		gist := cmp.Or(e.gist, strings.Join(e.typed, " "))
		if gist == "" {
			continue
		}
		item := fact(session.Story, 0, quoted(gist), said{Event: e.prompt, Origin: e.origin})
		if e.headline != "" {
			item.Text, item.Events = item.Text+" → "+e.headline, append(item.Events, e.reply)
		}
		items = append(items, item)
	}
	return identify(items), prompts
}
