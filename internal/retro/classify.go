package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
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
	webOnly := f.did(func(d digest.Deed) bool { return webToolCues.inText(d.Tool) }) && len(f.commands()) == 0
	built := f.editedFile(func(file string) bool { return !isProse(file) || recordFileCues.inText(file) })
	switch why := f.unresolved(); {
	case !built && !f.adopted() && (webOnly || researchCues.in(f.asked) && f.proof == nil && !repeatCues.in(f.asked)):
		return skipped("research: it looked things up and built nothing")
	case why != "" && len(f.Deeds) > 0:
		return skipped("no resolution: " + why)
	case len(f.Deeds) == 0 && (!f.adopted() || !ownMatterCues.in(f.asked)):
		return skipped("questions and answers: nothing was changed or decided")
	case !f.acted() && !f.adopted():
		return skipped("it only looked: nothing was changed or decided")
	}
	if f.Edited() && !built && len(f.commands()) == 0 && f.proof == nil && (!f.adopted() || structureCues.count(f.told) < 4) {
		return skipped("it only changed some wording")
	}
	best := slices.MaxFunc([]verdict{f.integration(), f.tooling(), f.bugFix(), f.architecture(), f.workflow()}, func(a, b verdict) int { return a.weight - b.weight })
	switch {
	case best.weight >= convincing:
		return best
	case f.reportsFault() && f.isSlip():
		return skipped("a trivial fix")
	case f.reportsFault():
		return skipped("a change with no root cause on record")
	}
	return skipped("routine work: no root cause, decision or procedure to keep")
}

// isSlip reports whether the fault was one that anybody sees at once.
func (f *facts) isSlip() bool {
	plain := len(f.symptoms) > 0 && beginnerErrors.inText(f.symptoms[0].Error) && !f.named && !becauseCues.in(f.told)
	named := slipCues.in(f.asked) || len(f.final) > 0 && slipCues.inText(f.final[0].Text) || f.isBrief() && slipCues.in(f.told) ||
		f.did(func(d digest.Deed) bool { return slipCues.inText(d.Commit) && len(f.final) == 0 })
	return len(f.attempts) == 0 && (plain || named || f.onlyRestarted() && !f.named)
}

// onlyRestarted reports whether all that was done about a failure was to stop or start something, and try again.
func (f *facts) onlyRestarted() bool {
	remedies := slices.DeleteFunc(f.commands(), func(command string) bool { return f.proof != nil && command == f.symptoms[0].Command })
	return !f.Edited() && len(remedies) > 0 && !slices.ContainsFunc(remedies, func(command string) bool {
		return !restartCues.inText(command) || strings.ContainsAny(command, "&;\n")
	})
}

func (f *facts) bugFix() verdict {
	fault, diagnose, cause := f.reportsFault(), f.seeksCause(), f.named
	explained := !cause && len(f.causes) > 0 && !choreCues.in(f.asked) && (f.isBrief() || becauseCues.inText(f.causes[0].Text))
	// In work that was not about a fault, a test that fails and then passes is the usual course of things.
	mended := f.proof != nil && f.isBrief() && (fault || diagnose || !f.editedFile(isTest)) && !choreCues.in(f.asked)
	traced := fault && !mended && f.isBrief() && len(f.final) > 1 && f.lookedFirst() && f.verified() && !choreCues.in(f.asked)
	claimed := f.told.StartsWith("fixed", "resolved", "solved")
	// A cause found on the way to a feature is one of the agent's own making.
	concluded := cause && !f.causes[0].Interim && !f.causes[0].Committed && (fault || diagnose || len(f.symptoms) > 0 || len(f.failures()) == 0)
	// To grumble at how things are built is not to report a fault.
	redesigned := !cause && !diagnose && len(f.symptoms) == 0 && !faultCues.in(f.asked) && (passedOverCues.in(f.told) && structureCues.count(f.told) >= 2 || f.introducedTool())
	// Work that touches only tests is bringing them up to date, unless it is short and about a fault in them.
	upkeep := f.Edited() && !f.editedFile(func(file string) bool { return !isTest(file) }) && (!f.isBrief() && f.proof != nil || !fault)
	possible := f.acted() && !f.isSlip() && !upkeep && !redesigned && (mended || traced || (cause || explained) && (fault || diagnose) && (concluded || !choreCues.in(f.asked)) ||
		f.isBrief() && (concluded || explained && (len(f.symptoms) > 0 || claimed)))
	return weigh(solution.BugFix, possible,
		sign{fault, 2, "a fault was reported"},
		sign{diagnose, 2, "its cause was asked for"},
		sign{cause, 3, "the root cause is named"},
		sign{explained, 1, "the agent explained it"},
		sign{explained && f.isBrief() && fixedCues.in(f.told), 1, "said that it is mended"},
		sign{traced && len(f.causes) == 0, 1, "it was looked into before the change"},
		sign{mended, 3, "what failed passed after a change"},
		sign{mended && !fault && !diagnose && !cause && !f.Edited() && !explained, -2, ""},
		sign{!mended && len(f.symptoms) > 0, 1, "the failure was seen"},
		sign{explained && f.isBrief() && !fault && !diagnose && claimed, 2, "it calls that a fix"},
		sign{f.verified(), 1, "the result was checked"})
}

// callsOut reports whether a command or an edit has the address of another machine's service.
func callsOut(d digest.Deed) bool {
	text := d.Command + " " + strings.Join(d.Diff, " ")
	for _, rest := range strings.Split(text, "://")[1:] {
		if !cues("localhost|127 0 0 1|0 0 0 0|github com").in(prose.Words(prose.Head(rest, 12))) {
			return !d.Looks && !isHousekeeping(d)
		}
	}
	return false
}

func (f *facts) integration() verdict {
	remote := slices.ContainsFunc(f.Deeds, callsOut)
	terms := serviceCues.count(f.asked + f.told)
	connect := connectCues.in(f.asked) && (remote && (terms > 0 || f.isBrief()) || terms >= 2 && f.isBrief() || terms >= 5)
	// Fetching a page is not yet the use of a service.
	called := slices.ContainsFunc(f.Deeds, func(d digest.Deed) bool {
		return !d.Alters && callsOut(d) && cues("api|h|header|d|data|json|post|u|token|key").inText(d.Command)
	})
	deliver := !connect && f.isBrief() && (f.Edited() || len(f.attempts) > 0) &&
		(deliverCues.in(f.asked) && (remote && terms > 0 || terms >= 3) ||
			(called || (remote || f.installed()) && terms >= 2 || f.namesProduct() && (cues("api|sdk|webhook*|oauth").in(f.told) || f.installed() && f.asked.HasAny("account"))) && !faultCues.in(f.asked))
	return weigh(solution.Integration, f.acted() && (connect || deliver),
		sign{connect, 4, "a service was to be connected"},
		sign{deliver, 4, "it made data pass to or from a service"},
		sign{remote, 2, "an outside address was called"},
		sign{terms > 0, 1, "its terms are on record"},
		sign{len(f.attempts) > 0, 1, "a first way was refused"},
		sign{f.verified(), 1, "the result was checked"},
		sign{f.reportsFault() && (f.seeksCause() || f.named), -4, ""})
}

func installs(d digest.Deed) bool {
	return d.Alters && installCues.inText(d.Command) && !isHousekeeping(d)
}

func (f *facts) installed() bool { return f.did(installs) }

// introducedTool reports whether the agent installed something that the user had not named, and held it against something else.
func (f *facts) introducedTool() bool {
	return f.isBrief() && len(f.symptoms) == 0 && (comparedCues.in(f.told) || weighedCues.in(f.told)) && f.did(func(d digest.Deed) bool {
		_, operands, _ := strings.Cut(d.Command, " ")
		return installs(d) && slices.ContainsFunc(strings.Fields(operands), func(operand string) bool {
			name := prose.Words(operand).First()
			return operand[0] != '-' && len(name) > 1 && !installCues.inText(name) && !slices.Contains(d.Programs, name) && !f.asked.HasAny(name) &&
				f.said(func(s digest.Saying) bool { return unquoted(s.Text).HasAny(name) })
		})
	})
}

func (f *facts) tooling() verdict {
	installed := f.installed()
	setUp := installed || f.editedFile(setupFileCues.inText)
	named, chose := toolCues.in(f.asked), choseCues.in(f.told) || f.introducedTool() || installed && f.isBrief() && (comparedCues.in(f.told) || againstCues.in(f.told)) && (chooseCues.in(f.asked) || f.asksWhich())
	choose := (chooseCues.in(f.asked) || f.asksWhich()) && (named || setUp && (chose || f.isBrief() && !f.asked.HasAny("which"))) && (f.isBrief() || setUp && chose)
	swap := swapCues.in(f.asked) && setUp && (named || installed) && (f.isBrief() || chose)
	return weigh(solution.Tooling, choose || swap || chose && setUp && f.isBrief() && (installed || toolCues.in(f.asked+f.told)),
		sign{choose, 4, "a tool was to be chosen"},
		sign{swap && !choose, 3, "a tool was to be replaced"},
		sign{chose, 2, "the choice is stated"},
		sign{setUp, 2, "it was set up"},
		sign{f.verified(), 1, "the result was checked"},
		sign{f.named, -2, ""})
}

func (f *facts) architecture() verdict {
	recorded := f.editedFile(func(file string) bool { return isProse(file) && recordFileCues.inText(file) })
	asked, structural := designCues.in(f.asked) || chooseCues.in(f.asked) || f.asksWhich(), structureCues.count(f.asked+f.told)
	asked = asked || len(f.Asks) > 0 && strings.Contains(f.Asks[0].Gist, "?") && f.adopted()
	weighed := f.said(func(s digest.Saying) bool { return weighedCues.inText(s.Text) || reasonCues.inText(s.Text) })
	chose := choseCues.in(f.told) || f.isBrief() && f.said(func(s digest.Saying) bool { return s.Sort == digest.Decision })
	passedOver := f.isBrief() && f.Edited() && passedOverCues.in(f.told) && (asked && structural > 0 || structural >= 3)
	// A long exchange touches on structure, and on alternatives, whatever it is about.
	focused := f.isBrief() && structural >= 2 || chose && structural >= 6 && designCues.count(f.asked) >= 2
	settled := f.isBrief() && (f.adopted() || f.tookUp()) && structural >= 2 && len(f.symptoms) == 0 && !f.named
	return weigh(solution.Architecture, (weighed || passedOver) && (passedOver || settled || recorded && (chose || asked) || focused && (asked && (chose || f.adopted() || f.Edited() && againstCues.in(f.told)) || (chose || f.adopted()) && structural >= 4)),
		sign{asked, 2, "a design was asked for"},
		sign{weighed || passedOver, 2, "reasons or alternatives were weighed"},
		sign{chose || passedOver, 1, "the choice is stated"},
		sign{f.adopted() || f.tookUp(), 2, "the user accepted it"},
		sign{recorded, 2, "it was written down"},
		sign{!recorded && f.Edited(), 1, "it was built"},
		sign{followCues.in(f.asked) && !recorded, -4, ""},
		sign{toolCues.count(f.asked) > structureCues.count(f.asked), -2, ""})
}

func (f *facts) workflow() verdict {
	steps := 0
	for _, d := range f.Deeds {
		if works(d) && !isHousekeeping(d) {
			steps += len(d.Programs)
		}
	}
	edits := len(slices.DeleteFunc(slices.Clone(f.Deeds), func(d digest.Deed) bool { return !d.Edits() }))
	repeats := repeatCues.in(f.asked) || f.isBrief() && repeatCues.in(f.told)
	sequence := cues("then|first|before|after|finally|last|order").count(f.told)
	// Where the whole job was a run of commands, less needs to be said to make it a procedure.
	byHand := f.isBrief() && !f.did(func(d digest.Deed) bool { return d.Command == "" && d.Edits() }) && len(f.commands())+edits > fewestSteps && !faultCues.in(f.asked) && len(f.symptoms) == 0
	repeats = repeats || byHand && (sequence > 0 && cues("each|every|again|same|another|next").in(f.asked) || f.told.HasAny("the same"))
	recounted := len(slices.DeleteFunc(f.commands(), func(command string) bool { return tellingTerms(command).Shared(prose.TermsOf(string(f.told))) == 0 }))
	ordered := sequence >= 2 || byHand && sequence > 0 && recounted >= fewestSteps
	procedure := f.isBrief() && (procedureCues.in(f.asked) && len(f.commands()) > fewestSteps || ordered && len(f.commands()) >= fewestSteps && !faultCues.in(f.asked))
	return weigh(solution.Workflow, (steps >= fewestSteps || steps == fewestSteps-1 && edits > 0) && edits <= steps && (repeats || procedure),
		sign{true, 2, "several commands were run in order"},
		sign{repeats, 3, "they will be needed again"},
		sign{repeatCues.in(f.asked) && repeatCues.in(f.told) || ordered, 2, "the agent gave them as a procedure"},
		sign{procedureCues.in(f.asked), 1, "the job is of a kind that recurs"},
		sign{f.verified(), 1, "the last one passed"})
}
