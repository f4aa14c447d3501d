package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/solution"
)

const (
	// convincing is the least weight of signs that earns a doc.
	convincing = 4
	// fewestSteps is the least number of commands that make a procedure.
	fewestSteps = 3
)

// verdict is a task's type, with the reason for it.
type verdict struct {
	kind   solution.Type
	reason string
	weight int
}

func skipped(reason string) verdict { return verdict{kind: solution.None, reason: reason} }

// sign is something that speaks for a type, or with a negative weight against it.
type sign struct {
	holds  bool
	weight int
	says   string
}

// weigh adds up the signs that hold, if the task may be of the type at all. Each type has its rules in a file of its own.
func weigh(kind solution.Type, possible bool, signs ...sign) verdict {
	v := verdict{kind: kind}
	var reasons []string
	for _, s := range signs {
		if s.holds && possible {
			if v.weight += s.weight; s.weight > 0 {
				reasons = append(reasons, s.says)
			}
		}
	}
	v.reason = strings.Join(reasons, ", ")
	return v
}

// classify returns the type whose signs weigh most, if the task came to something.
func (f *facts) classify() verdict {
	if reason := f.cameToNothing(); reason != "" {
		return skipped(reason)
	}
	verdicts := []verdict{f.integration(), f.tooling(), f.bugFix(), f.architecture(), f.workflow()} // the first wins a tie
	switch best := slices.MaxFunc(verdicts, func(a, b verdict) int { return a.weight - b.weight }); {
	case best.weight >= convincing:
		return best
	case f.reportsFault() && f.isSlip():
		return skipped("a trivial fix")
	case f.reportsFault():
		return skipped("a change with no root cause on record")
	}
	return skipped("routine work: no root cause, decision or procedure to keep")
}

// cameToNothing returns why a task deserves no doc of any type, or "".
func (f *facts) cameToNothing() string {
	ranNothing := len(f.commands()) == 0
	built := f.editedFile(func(file string) bool { return !isProse(file) || recordFileCues.inText(file) })
	browsed := ranNothing && f.did(func(d digest.Deed) bool { return webToolCues.inText(d.Tool) })
	askedToResearch := researchCues.in(f.asked) && f.proof == nil && !repeatCues.in(f.asked)
	wroteUpDesign := f.adopted() && structureCues.count(f.told) >= 4
	switch why := f.unresolved(); {
	case !built && !f.adopted() && (browsed || askedToResearch):
		return "research: it looked things up and built nothing"
	case why != "" && len(f.Deeds) > 0:
		return "no resolution: " + why
	case len(f.Deeds) == 0 && (!f.adopted() || !ownMatterCues.in(f.asked)):
		return "questions and answers: nothing was changed or decided"
	case !f.acted() && !f.adopted():
		return "it only looked: nothing was changed or decided"
	case f.Edited() && !built && ranNothing && f.proof == nil && !wroteUpDesign:
		return "it only changed some wording"
	}
	return ""
}
