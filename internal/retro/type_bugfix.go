package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/solution"
)

// repair is what a task shows of a fault and its mending.
type repair struct {
	*facts
	// reported is set if the user told of a fault, and sought if they asked for its cause.
	reported, sought bool
	// chore is set for the likes of working through a review, where faults come by the dozen.
	chore bool
	// explained is set if the agent told how the fault came about, and did not call that its cause.
	explained bool
	// mended is set if what failed passed after a change. Short of that, traced is if the fault was looked into, changed and checked.
	mended, traced bool
	// claimed is set if the agent's conclusion opens with the likes of "Fixed".
	claimed bool
}

func repairIn(f *facts) repair {
	r := repair{facts: f, reported: f.reportsFault(), sought: f.seeksCause(), chore: choreCues.in(f.asked)}
	if r.claimed = f.told.StartsWith("fixed", "resolved", "solved"); r.chore {
		return r
	}
	r.explained = !f.named && len(f.causes) > 0 && (f.isBrief() || becauseCues.inText(f.causes[0].Text))
	// In work that was not about a fault, a test that fails and then passes is the usual course of things.
	r.mended = f.proof != nil && f.isBrief() && (r.isAskedFor() || !f.editedFile(isTest))
	r.traced = r.reported && !r.mended && f.isBrief() && len(f.final) > 1 && f.lookedFirst() && f.verified()
	return r
}

func (f *facts) bugFix() verdict {
	r := repairIn(f)
	explainedBriefly, seen := r.explained && f.isBrief(), len(f.symptoms) > 0
	onlyPassed := r.mended && !r.isAskedFor() && !f.named && !r.explained && !f.Edited()
	return weigh(solution.BugFix, r.isPossible(),
		sign{r.reported, 2, "a fault was reported"},
		sign{r.sought, 2, "its cause was asked for"},
		sign{f.named, 3, "the root cause is named"},
		sign{r.explained, 1, "the agent explained it"},
		sign{explainedBriefly && fixedCues.in(f.told), 1, "said that it is mended"},
		sign{r.traced && len(f.causes) == 0, 1, "it was looked into before the change"},
		sign{r.mended, 3, "what failed passed after a change"},
		sign{onlyPassed, -2, ""},
		sign{!r.mended && seen, 1, "the failure was seen"},
		sign{explainedBriefly && !r.isAskedFor() && r.claimed, 2, "it calls that a fix"},
		sign{f.verified(), 1, "the result was checked"})
}

func (r repair) isAskedFor() bool { return r.reported || r.sought }

func (r repair) isPossible() bool {
	switch {
	case !r.acted(), r.isSlip(), r.isUpkeep(), r.isRedesign():
		return false
	case r.mended, r.traced:
		return true
	case r.concludesWithCause():
		return r.isAskedFor() || r.isBrief()
	case r.isAskedFor() && !r.chore && (r.named || r.explained):
		return true
	}
	return r.isBrief() && r.explained && (len(r.symptoms) > 0 || r.claimed)
}

// concludesWithCause reports whether a conclusion names the cause. One found on the way to a feature is of the agent's own making.
func (r repair) concludesWithCause() bool {
	selfMade := !r.isAskedFor() && len(r.symptoms) == 0 && len(r.failures()) > 0
	return r.named && !r.causes[0].Interim && !r.causes[0].Committed && !selfMade
}

// isRedesign spots a grumble at how things are built, which reports no fault.
func (r repair) isRedesign() bool {
	if r.named || r.sought || len(r.symptoms) > 0 || faultCues.in(r.asked) {
		return false
	}
	return passedOverCues.in(r.told) && structureCues.count(r.told) >= 2 || r.introducedTool()
}

// isUpkeep spots work that only brings tests up to date, as against a short one about a fault in them.
func (r repair) isUpkeep() bool {
	onlyTests := r.Edited() && !r.editedFile(func(file string) bool { return !isTest(file) })
	return onlyTests && (!r.reported || !r.isBrief() && r.proof != nil)
}

// isSlip reports whether the fault was one that anybody sees at once.
func (f *facts) isSlip() bool {
	switch {
	case len(f.attempts) > 0:
		return false
	case slipCues.in(f.asked), f.isBrief() && slipCues.in(f.told), len(f.final) > 0 && slipCues.inText(f.final[0].Text):
		return true
	case len(f.final) == 0 && f.did(func(d digest.Deed) bool { return slipCues.inText(d.Commit) }):
		return true
	}
	selfEvident := len(f.symptoms) > 0 && beginnerErrors.inText(f.symptoms[0].Error) && !becauseCues.in(f.told)
	return !f.named && (selfEvident || f.onlyRestarted())
}

// onlyRestarted reports whether all that was done about a failure was to stop or start something, and try again.
func (f *facts) onlyRestarted() bool {
	remedies := slices.DeleteFunc(f.commands(), func(command string) bool { return f.proof != nil && command == f.symptoms[0].Command })
	return !f.Edited() && len(remedies) > 0 && !slices.ContainsFunc(remedies, func(command string) bool {
		return !restartCues.inText(command) || strings.ContainsAny(command, "&;\n")
	})
}
