package retro

import (
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/solution"
)

// design is what a task shows of a choice about structure.
type design struct {
	*facts
	// structural counts the words for structure that either side used.
	structural int
	// sought is set if the user asked for a design, and recorded if it was written into a document.
	sought, recorded bool
	// weighed is set if the agent gave reasons or alternatives, chose if it stated a choice,
	// and passedOver if it built one thing and named what it had not.
	weighed, chose, passedOver bool
}

func designIn(f *facts) design {
	d := design{facts: f, structural: structureCues.count(f.asked + f.told)}
	d.sought = designCues.in(f.asked) || f.asksToChoose() || strings.Contains(f.request(), "?") && f.adopted()
	d.recorded = f.editedFile(func(file string) bool { return isProse(file) && recordFileCues.inText(file) })
	d.weighed = f.said(func(s digest.Saying) bool { return weighedCues.inText(s.Text) || reasonCues.inText(s.Text) })
	d.chose = choseCues.in(f.told) || f.isBrief() && f.said(func(s digest.Saying) bool { return s.Sort == digest.Decision })
	d.passedOver = f.isBrief() && f.Edited() && passedOverCues.in(f.told) && (d.sought && d.structural > 0 || d.structural >= 3)
	return d
}

func (f *facts) architecture() verdict {
	d := designIn(f)
	return weigh(solution.Architecture, d.passedOver || d.weighed && d.isSettled(),
		sign{d.sought, 2, "a design was asked for"},
		sign{d.weighed || d.passedOver, 2, "reasons or alternatives were weighed"},
		sign{d.chose || d.passedOver, 1, "the choice is stated"},
		sign{f.adopted() || f.tookUp(), 2, "the user accepted it"},
		sign{d.recorded, 2, "it was written down"},
		sign{!d.recorded && f.Edited(), 1, "it was built"},
		sign{followCues.in(f.asked) && !d.recorded, -4, ""},
		sign{toolCues.count(f.asked) > structureCues.count(f.asked), -2, ""})
}

// isSettled reports whether the weighing led to a design that was accepted, recorded or built.
func (d design) isSettled() bool {
	faultless := len(d.symptoms) == 0 && !d.named
	switch {
	case d.recorded && (d.chose || d.sought):
		return true
	case !d.isFocused():
		return false
	case d.isBrief() && d.structural >= 2 && faultless && (d.adopted() || d.tookUp()):
		return true
	case d.chose || d.adopted():
		return d.sought || d.structural >= 4
	}
	return d.sought && d.Edited() && againstCues.in(d.told)
}

// isFocused asks more of a long exchange, which touches on structure and on alternatives whatever it is about.
func (d design) isFocused() bool {
	return d.isBrief() && d.structural >= 2 || d.chose && d.structural >= 6 && designCues.count(d.asked) >= 2
}
