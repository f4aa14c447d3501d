package retro

import (
	"slices"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
)

func (f *facts) workflow() verdict {
	steps, edits := f.effort()
	enoughSteps := edits <= steps && (steps >= fewestSteps || steps == fewestSteps-1 && edits > 0)
	commands, sequence := len(f.commands()), sequenceCues.count(f.told)
	faultless := !faultCues.in(f.asked)
	// Where the whole job was a run of commands, less needs to be said to make it a procedure.
	byHand := f.isBrief() && faultless && len(f.symptoms) == 0 && commands+edits > fewestSteps &&
		!f.did(func(d digest.Deed) bool { return d.Command == "" && d.Edits() })
	hinted := sequence > 0 && cues("each|every|again|same|another|next").in(f.asked) || f.told.HasAny("the same")
	repeats := repeatCues.in(f.asked) || f.isBrief() && repeatCues.in(f.told) || byHand && hinted
	ordered := sequence >= 2 || byHand && sequence > 0 && f.recounted() >= fewestSteps
	procedure := f.isBrief() && (procedureCues.in(f.asked) && commands > fewestSteps || ordered && faultless && commands >= fewestSteps)
	return weigh(solution.Workflow, enoughSteps && (repeats || procedure),
		sign{true, 2, "several commands were run in order"},
		sign{repeats, 3, "they will be needed again"},
		sign{repeatCues.in(f.asked) && repeatCues.in(f.told) || ordered, 2, "the agent gave them as a procedure"},
		sign{procedureCues.in(f.asked), 1, "the job is of a kind that recurs"},
		sign{f.verified(), 1, "the last one passed"})
}

// effort counts the programs that did some work, and the calls that edited.
func (f *facts) effort() (steps, edits int) {
	for _, d := range f.Deeds {
		if d.Edits() {
			edits++
		} else if works(d) && !isHousekeeping(d) {
			steps += len(d.Programs)
		}
	}
	return steps, edits
}

// recounted counts the commands that the agent's conclusions tell of.
func (f *facts) recounted() int {
	told := prose.TermsOf(string(f.told))
	return len(slices.DeleteFunc(f.commands(), func(command string) bool { return tellingTerms(command).Shared(told) == 0 }))
}
