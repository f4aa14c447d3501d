package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// A snapshot knows only its own session. One that opens with "continue" does not
// say what its task was, and the one that it took over from looks unfinished for
// good. This file joins the two when they are read; the stored snapshots stay as they are.

// filler is what people say when they name no task.
const filler = `continue carry keep going go ahead proceed resume pick left off last previous session handoff baton work
	task job finish stopped yeah yep yup okay sure sounds good great lgtm looks fine apply sorry implement plan approved
	try retry thanks thank`

var fillerTerms = sync.OnceValue(func() prose.Terms { return prose.TermsOf(append(all.ShortNames(), filler)...) })

// namesNoTask reports whether a session's objective is only a word to go on.
func namesNoTask(w session.Work) bool { return w.Continues && isFiller(w.Objective) }

func isFiller(request string) bool {
	terms := prose.TermsOf(request)
	return len(terms)-terms.Shared(fillerTerms()) < 2 || strings.HasPrefix(request, goOn)
}

// relay returns works, which are newest first, with each hand-over between them written in.
func relay(works []session.Work) []session.Work {
	works = slices.Clone(works)
	// Oldest first, so that a task passes down a row of sessions.
	for i := len(works) - 1; i >= 0; i-- {
		j, chosen := predecessor(works, works[i]), strings.HasPrefix(works[i].Objective, goOn)
		if j >= 0 {
			takeUp(&works[i], &works[j])
		}
		// The work that the user chose need not be the one just before.
		if chosen && j != i+1 {
			works[i].Continues = false
		}
	}
	return works
}

// predecessor returns the index of the work that later took up, or -1.
func predecessor(works []session.Work, later session.Work) int {
	if ref, chosen := strings.CutPrefix(later.Objective, goOn); chosen {
		ref = strings.ReplaceAll(ref, `\@`, "@") // as it is escaped for Gemini CLI
		return slices.IndexFunc(works, func(w session.Work) bool { return w.Key != later.Key && strings.TrimSuffix(ref, ".") == w.Ref() })
	}
	best := -1
	for i, w := range works {
		if w.Key == later.Key || !w.Began.Before(later.Began) {
			continue
		}
		if w.CutOff && !w.Ended.After(later.Began) && prose.Terms(later.Topic).Alike(prose.TermsOf(unanswered(w))) {
			return i // the user typed the request again
		}
		if best < 0 || w.Root == later.Root && works[best].Root != later.Root {
			best = i
		}
	}
	if best < 0 || !later.Continues {
		return -1
	}
	// Work that left nothing to do, and shares no file, is not what the user meant.
	w := works[best]
	if !w.CutOff && !sharesAFile(w, later) && !slices.ContainsFunc(w.Items, func(item session.Item) bool { return item.Status == session.Open }) {
		return -1
	}
	return best
}

// unanswered returns the first request of a work that got no reply, or "".
func unanswered(w session.Work) string {
	if i := slices.IndexFunc(w.Items, isUnanswered); i >= 0 {
		return w.Items[i].Quote
	}
	return ""
}

func isUnanswered(item session.Item) bool { return item.Role == session.Unanswered }

func takeUp(later, earlier *session.Work) {
	pending := earlier.CutOff && !earlier.Ended.After(later.Began)
	if namesNoTask(*later) {
		nameTask(later, *earlier, pending)
	}
	later.Continues = true
	if !pending {
		return
	}
	earlier.CutOff = false
	earlier.Outcome = fmt.Sprintf("Cut off; %s took it up in session %s.", later.Agent, short(later.Ref()))
	earlier.Items = slices.DeleteFunc(slices.Clone(earlier.Items), func(item session.Item) bool {
		return item.Section == session.InProgress || item.Section == session.Next
	})
}

// nameTask gives later the task of earlier: its pending request, or else its objective.
func nameTask(later *session.Work, earlier session.Work, pending bool) {
	const taskShown, lineShown = 240, 110
	task := earlier.Objective
	if request := unanswered(earlier); pending && !isFiller(request) {
		task = request
	}
	if isFiller(task) {
		return
	}
	later.Items = slices.Clone(later.Items)
	mark := markBeside(*later, earlier)
	if i := slices.IndexFunc(later.Items, func(item session.Item) bool { return item.Role == session.Goal && item.By == "" }); i >= 0 {
		later.Items[i].Text = fmt.Sprintf("The user said “%s”, which took up “%s” from %s session %s%s.",
			later.Objective, prose.Clip(task, taskShown), earlier.Agent, short(earlier.Ref()), aside(mark))
	}
	// Cut off in its turn, it passes on the request and the plan, and not just the word "continue".
	if i := slices.IndexFunc(later.Items, isUnanswered); pending && i >= 0 && isFiller(later.Items[i].Quote) {
		why := later.Items[i].Text
		handed := slices.DeleteFunc(slices.Clone(earlier.Items), func(item session.Item) bool {
			return item.Section != session.InProgress || item.Quote == "" && (item.Role != session.IfUncommitted || changed(*later))
		})
		if slices.ContainsFunc(handed, isUnanswered) {
			handed[slices.IndexFunc(handed, isUnanswered)].Text = why
			for j := 0; j < len(handed) && mark != ""; j++ {
				handed[j].From, handed[j].Mark = &earlier.Key, mark
			}
			later.Items = slices.Replace(later.Items, i, i+1, handed...)
		}
		if !changed(*later) {
			later.Uncommitted = earlier.Uncommitted
		}
	}
	later.Objective = prose.Clip(task, lineShown)
	later.Topic = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.Topic, prose.TermsOf(later.Objective)))))
}

// withQuietTaker adds the session that answered the newest work's pending request
// in words alone, and so looks like a quick question by itself.
func (d *Desk) withQuietTaker(ctx context.Context, q store.WorkQuery, works []session.Work) ([]session.Work, error) {
	if len(works) == 0 || !works[0].CutOff {
		return works, nil
	}
	q.AtLeast, q.Limit = session.Trivial, trunkWorks
	every, err := d.View.Works(ctx, q)
	for _, w := range slices.Backward(every) {
		asks := prose.IsQuestion(w.Objective) || prose.Words(w.Objective).StartsWith("where", "what")
		if w.Weight == session.Trivial && !w.Began.Before(works[0].Ended) && !w.CutOff && namesNoTask(w) && !asks && !changed(works[0]) {
			w.Weight = session.Discussed
			return slices.Insert(works, 0, w), err
		}
	}
	return works, err
}

// OfSession returns a stored session's own snapshot, named for the task that it took up.
func OfSession(ctx context.Context, r store.Reader, key session.Key, now time.Time, room Size) (Handoff, error) {
	out, spoken, err := ingest.Stored(r, store.Everywhere()).Outline(ctx, key)
	if err != nil || !spoken {
		return Handoff{Others: []session.Key{}, Notes: []string{}, Episodes: []session.EpisodeRef{}}, err
	}
	if out.Whole.InChat() || !namesNoTask(out.Whole) {
		return withEpisodes(ctx, r, Own(out.Whole, now, room))
	}
	opening := out.Branches[0]
	d, err := deskAt(ctx, r, opening.Place)
	if err != nil {
		return Handoff{}, err
	}
	d.Self = key
	earlier, err := d.lineOf(ctx, opening.Branch, opening.Ended)
	if err != nil {
		return Handoff{}, err
	}
	return withEpisodes(ctx, r, Own(relay(slices.Insert(d.withoutSelf(earlier), 0, out.Whole))[0], now, room))
}

// handOver is a work whose index line reads differently once it is relayed.
type handOver struct{ stored, told session.Work }

func handOversIn(stored, relayed []session.Work) (handOvers []handOver) {
	for i, told := range relayed {
		if told.Objective != stored[i].Objective || told.Outcome != stored[i].Outcome {
			handOvers = append(handOvers, handOver{stored[i], told})
		}
	}
	return handOvers
}

// saveIndexLines saves the last that is told of each session.
func saveIndexLines(ctx context.Context, tx *store.Tx, handOvers []handOver) error {
	saved := map[session.Key]bool{}
	for _, h := range slices.Backward(handOvers) {
		if !saved[h.stored.Key] {
			saved[h.stored.Key] = true
			if err := saveIndexLine(ctx, tx, h.stored, h.told); err != nil {
				return err
			}
		}
	}
	return nil
}

func saveIndexLine(ctx context.Context, tx *store.Tx, stored, told session.Work) error {
	s, err := tx.Session(ctx, stored.Key)
	if err != nil {
		return err
	}
	works, err := tx.WorksOf(ctx, store.Everywhere(), s)
	if err != nil {
		return err
	}
	whole := stored
	if len(works) > 1 {
		out, _, err := ingest.Stored(tx.Reader, store.Everywhere()).Outline(ctx, s.Key)
		if err != nil {
			return err
		}
		whole = out.Whole
	}
	// The line is the whole session's, and may be about its work on another branch.
	if whole.Objective == stored.Objective {
		whole.Objective = told.Objective
	}
	if whole.Outcome == stored.Outcome {
		whole.Outcome = told.Outcome
	}
	return tx.SaveIndexLine(ctx, s, whole)
}
