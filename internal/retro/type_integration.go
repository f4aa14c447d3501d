package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
)

func (f *facts) integration() verdict {
	remote, terms := slices.ContainsFunc(f.Deeds, callsOut), serviceCues.count(f.asked+f.told)
	connects := f.connects(remote, terms)
	delivers := !connects && f.delivers(remote, terms)
	return weigh(solution.Integration, f.acted() && (connects || delivers),
		sign{connects, 4, "a service was to be connected"},
		sign{delivers, 4, "it made data pass to or from a service"},
		sign{remote, 2, "an outside address was called"},
		sign{terms > 0, 1, "its terms are on record"},
		sign{len(f.attempts) > 0, 1, "a first way was refused"},
		sign{f.verified(), 1, "the result was checked"},
		sign{f.reportsFault() && (f.seeksCause() || f.named), -4, ""})
}

// connects reports whether a service was to be connected. remote says that an outside address was called,
// and terms counts the words for services that were used. The longer the task, the more of them come by chance.
func (f *facts) connects(remote bool, terms int) bool {
	if !connectCues.in(f.asked) {
		return false
	}
	if f.isBrief() {
		return remote || terms >= 2
	}
	return remote && terms > 0 || terms >= 5
}

// delivers is like connects, for a request that asks only for what the service is to do.
func (f *facts) delivers(remote bool, terms int) bool {
	switch {
	case !f.isBrief(), !f.Edited() && len(f.attempts) == 0:
		return false
	case deliverCues.in(f.asked) && (remote && terms > 0 || terms >= 3):
		return true
	case faultCues.in(f.asked):
		return false
	case slices.ContainsFunc(f.Deeds, usesService), (remote || f.installed()) && terms >= 2:
		return true
	}
	return f.namesProduct() && (cues("api|sdk|webhook*|oauth").in(f.told) || f.installed() && f.asked.HasAny("account"))
}

// usesService tells a call with a key, a header or data from one that only fetches a page.
func usesService(d digest.Deed) bool {
	return !d.Alters && callsOut(d) && cues("api|h|header|d|data|json|post|u|token|key").inText(d.Command)
}

// callsOut reports whether a command or an edit has the address of another machine's service.
func callsOut(d digest.Deed) bool {
	text := d.Command + " " + strings.Join(d.Diff, " ")
	for _, rest := range strings.Split(text, "://")[1:] {
		if !cues("localhost|127 0 0 1|0 0 0 0|github com").inText(prose.Head(rest, 12)) {
			return !d.Looks && !isHousekeeping(d)
		}
	}
	return false
}
