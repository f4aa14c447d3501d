package handoff

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// On a trunk, items are carried for this long and through this many sessions.
const (
	carriedFor      = 7 * 24 * time.Hour
	carriedSessions = 3
)

// related reports whether two pieces of work on a trunk are one task. It errs
// towards no: a wrong yes hands one task's orders to another.
func related(a, b session.Work) bool {
	topicA, topicB := prose.Terms(a.Topic), prose.Terms(b.Topic)
	if len(a.TouchedFiles) == 0 || len(b.TouchedFiles) == 0 {
		return topicA.Shared(topicB) >= 3 && topicA.Within(topicB) >= 0.6 && topicB.Within(topicA) >= 0.4
	}
	return sharesAFile(a, b) && topicA.Shared(topicB) >= 2
}

func sharesAFile(a, b session.Work) bool {
	return slices.ContainsFunc(a.TouchedFiles, func(file string) bool { return slices.Contains(b.TouchedFiles, file) })
}

// thread returns the works before lead that are part of its task, newest first.
// On a trunk those are the few that it continues or is related to; elsewhere, all.
func thread(lead session.Work, earlier []session.Work, isTrunk func(branch string) bool, now time.Time) []session.Work {
	chain := []session.Work{lead}
	follows := true // nothing has come between the last of the chain and w
	at := slices.IndexFunc(earlier, func(w session.Work) bool { return w.Key == lead.Key })
	trunks := map[string]bool{} // each answer reads a file
	for i, w := range earlier {
		last := chain[len(chain)-1]
		// One that comes after lead in the list may have ended later, having only talked since.
		if w.Key == lead.Key || w.Ended.After(lead.Ended) && (at < 0 || i < at) {
			continue
		}
		continued := follows && last.Continues
		if _, known := trunks[w.Branch]; !known {
			trunks[w.Branch] = isTrunk(w.Branch)
		}
		if trunks[w.Branch] {
			expired := now.Sub(w.Ended) > carriedFor || len(chain) > carriedSessions
			if follows = !expired && (continued || related(last, w)); !follows {
				continue
			}
		}
		chain = append(chain, w)
	}
	return chain[1:]
}

// carry returns lead's items, and with them the decisions and open questions of
// its thread that nothing since has superseded or resolved.
func (d *Desk) carry(lead session.Work, thread []session.Work) []session.Item {
	items := slices.Clone(lead.Items)
	var since []*digest.Claim
	for age, w := range slices.Concat([]session.Work{lead}, thread) {
		var own []*digest.Claim
		for _, item := range asCarried(w) {
			// Nothing is left for the claims of the oldest to settle.
			carried, settles := age > 0 && isLasting(item), age < len(thread)
			if !carried && !settles {
				continue
			}
			c := d.clerk.claimOf(item)
			if own = append(own, c); !carried {
				continue
			}
			if item.Section == session.Next {
				const label = "Left to do: " // a person who rewords the line may keep it
				item.Section, item.Text = session.Questions, label+strings.TrimPrefix(item.Text, label)
				c = d.clerk.claimOf(item)
			}
			if !slices.ContainsFunc(since, func(later *digest.Claim) bool { return later.Settles(c) }) {
				item.From, item.Mark, item.Rank = &w.Key, markBeside(lead, w), max(1, min(item.Rank, 50)-5-age)
				items = append(items, item)
			}
		}
		since = append(since, own...)
	}
	return items
}

// markBeside returns what must be said of earlier's lines when they are told with lead's. Without it
// they would pass for a teammate's or the user's own, or for reviewed, just as lead is.
func markBeside(lead, earlier session.Work) string {
	switch {
	case lead.Provenance == earlier.Provenance, lead.Member+earlier.Member+lead.Reviewer == "":
		return ""
	case earlier.Device != "":
		return oneLine(earlier.Mark())
	case earlier.Reviewer != "":
		return "reviewed by " + short(earlier.Reviewer)
	}
	return "unreviewed"
}

// asCarried returns a work's items as later sessions see them. A snapshot says
// nothing twice, so a choice that was also the session's outcome is in no other place.
func asCarried(w session.Work) []session.Item {
	items := slices.Clone(w.Items)
	for i, item := range items {
		isOutcome := item.Section == session.Happened && item.Role == "" && len(w.Commits) == 0
		if isOutcome && prose.Words(item.Text).HasAny("instead of", "rather than", "chose", "decided", "opted", "went with", "in favour of", "in favor of") {
			items[i].Section = session.Decided
		}
	}
	return items
}

func isLasting(item session.Item) bool {
	switch item.Section {
	case session.Decided, session.Questions:
		return item.Role == ""
	case session.Next:
		return item.Role == session.IfUnmerged && !prose.Words(item.Text).HasAny("push", "pr", "merge", "review", "pull request")
	}
	return false
}
