package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/solution"
)

func (f *facts) tooling() verdict {
	installed, aboutTools := f.installed(), toolCues.in(f.asked)
	setUp, chose := installed || f.editedFile(setupFileCues.inText), f.choseTool()
	// A long task must have come to both, and a short one may leave one unsaid.
	settled := setUp && chose
	toChoose := f.asksToChoose() && (settled || f.isBrief() && (aboutTools || setUp && !f.asked.HasAny("which")))
	toSwap := swapCues.in(f.asked) && setUp && (aboutTools || installed) && (f.isBrief() || chose)
	unasked := settled && f.isBrief() && (installed || toolCues.in(f.asked+f.told))
	return weigh(solution.Tooling, toChoose || toSwap || unasked,
		sign{toChoose, 4, "a tool was to be chosen"},
		sign{toSwap && !toChoose, 3, "a tool was to be replaced"},
		sign{chose, 2, "the choice is stated"},
		sign{setUp, 2, "it was set up"},
		sign{f.verified(), 1, "the result was checked"},
		sign{f.named, -2, ""})
}

// choseTool reports whether the agent stated a choice, or showed one by installing what it had compared.
func (f *facts) choseTool() bool {
	compared := comparedCues.in(f.told) || againstCues.in(f.told)
	return choseCues.in(f.told) || f.introducedTool() || f.isBrief() && f.asksToChoose() && compared && f.installed()
}

func installs(d digest.Deed) bool {
	return d.Alters && installCues.inText(d.Command) && !isHousekeeping(d)
}

func (f *facts) installed() bool { return f.did(installs) }

// introducedTool reports whether the agent installed something that the user had not named, and held it against something else.
func (f *facts) introducedTool() bool {
	if !f.isBrief() || len(f.symptoms) > 0 || !comparedCues.in(f.told) && !weighedCues.in(f.told) {
		return false
	}
	return f.did(func(d digest.Deed) bool {
		return slices.ContainsFunc(installedBy(d), func(name string) bool {
			return !f.asked.HasAny(name) && f.said(func(s digest.Saying) bool { return unquoted(s.Text).HasAny(name) })
		})
	})
}

// installedBy returns the first word of each thing that a call installs.
func installedBy(d digest.Deed) (names []string) {
	if !installs(d) {
		return nil
	}
	_, operands, _ := strings.Cut(d.Command, " ")
	for operand := range strings.FieldsSeq(operands) {
		name := prose.Words(operand).First()
		if operand[0] != '-' && len(name) > 1 && !installCues.inText(name) && !slices.Contains(d.Programs, name) {
			names = append(names, name)
		}
	}
	return names
}
