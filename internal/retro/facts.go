package retro

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
)

// facts is what happened in a task, as far as its type and its doc depend on it.
type facts struct {
	digest.Task
	title string
	// asked has the words of the requests, and told those of the agent's conclusions, which are final.
	asked, told prose.Phrase
	final       []digest.Saying
	// symptoms are the failures that were seen before anything had been edited.
	symptoms []digest.Deed
	// proof is the call that passed where the first of them had failed.
	proof    *digest.Deed
	attempts []attempt
	// causes are the sentences that tell how a fault came about. named is set if they are given as its cause.
	causes []digest.Saying
	named  bool
}

// factsOf reads a task. title is the session's, if it is about this task.
func factsOf(task digest.Task, title string) *facts {
	f := &facts{Task: task, title: title}
	asked, told := []string{title}, []string{}
	for _, ask := range task.Asks {
		asked = append(asked, ask.Gist)
	}
	for _, s := range task.Sayings {
		if !s.Interim {
			f.final, told = append(f.final, s), append(told, s.Text)
		}
	}
	// The parts of a name or a path are no words of the request.
	for i := range asked {
		asked[i] = strings.NewReplacer("-", "", "_", "", "/", "").Replace(asked[i])
	}
	f.asked, f.told = wordsOf(asked), wordsOf(told)
	f.follow()
	f.findCauses()
	return f
}

// wordsOf reads texts one by one, so that a lone backtick hides no more than the rest of its own.
func wordsOf(texts []string) (words prose.Phrase) {
	for _, text := range texts {
		words += prose.Words(text)[1:]
	}
	return " " + words
}

func isTest(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "test_") || cues("test|spec").in(prose.Words(name).Skip(prose.Words(name).First())) ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
			return slices.Contains([]string{"test", "tests", "__tests__", "spec", "testdata"}, folder)
		})
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".txt", ".rst", ".adoc", ".csv"}, path.Ext(file)) && !setupFileCues.inText(file)
}

func (f *facts) did(test func(digest.Deed) bool) bool {
	return slices.ContainsFunc(f.Deeds, func(d digest.Deed) bool { return !d.Failed && test(d) })
}

func (f *facts) editedFile(test func(string) bool) bool {
	return f.did(func(d digest.Deed) bool { return slices.ContainsFunc(d.Files, test) })
}

func (f *facts) said(test func(digest.Saying) bool) bool { return slices.ContainsFunc(f.final, test) }

// works reports whether a call does something other than look, check or edit.
func works(d digest.Deed) bool { return !d.Looks && !d.Checks && !d.Failed && !d.Edits() }

// acted reports whether anything was changed: a file, or by the agent's word or a failure's end, something else.
func (f *facts) acted() bool {
	claims := fixedCues.in(f.told) || f.said(func(s digest.Saying) bool { return s.Sort == digest.Change })
	return f.Edited() || f.did(works) && (claims || f.did(func(d digest.Deed) bool { return d.Alters }) || f.proof != nil || len(f.commands()) >= fewestSteps)
}

// verified reports whether a call passed after the last edit and the last failure.
func (f *facts) verified() bool {
	for _, d := range slices.Backward(f.Deeds) {
		if !d.Looks && !isHousekeeping(d) {
			return !d.Failed && !d.Edits()
		}
	}
	return false
}

// isHousekeeping spots a call that only commits, pushes or opens a pull request.
func isHousekeeping(d digest.Deed) bool {
	return len(d.Programs) > 0 && !strings.Contains(d.Command, "git tag") && !strings.Contains(d.Command, "gh release") &&
		!slices.ContainsFunc(d.Programs, func(p string) bool { return p != "git" && p != "gh" })
}

// commands returns the distinct commands that did some work and passed.
func (f *facts) commands() (commands []string) {
	for _, d := range f.Deeds {
		if works(d) && d.Command != "" && !isHousekeeping(d) && !slices.Contains(commands, d.Command) {
			commands = append(commands, d.Command)
		}
	}
	return commands
}

// adopted reports whether the user accepted what the agent had proposed.
func (f *facts) adopted() bool {
	return len(f.final) > 0 && slices.ContainsFunc(f.Asks, func(a digest.Ask) bool {
		return a.Seq > f.final[0].Seq && !a.Question && (a.Agrees && len(prose.TermsOf(a.Gist)) > 0 || agreeCues.inText(a.Gist))
	})
}

// tookUp reports whether the user had the agent build on its answer to a question, in the answer's own terms.
func (f *facts) tookUp() bool {
	first := slices.IndexFunc(f.Deeds, digest.Deed.Edits)
	if first < 0 || len(f.Asks) < 2 || !strings.Contains(f.request(), "?") {
		return false
	}
	order := f.Asks[1]
	return !order.Question && !order.Corrects && order.Seq < f.Deeds[first].Seq && f.said(func(s digest.Saying) bool {
		return s.Seq < order.Seq && tellingTerms(s.Text).Shared(tellingTerms(order.Gist)) > 0
	})
}

// lookedFirst reports whether a program was run to see the fault before the first edit. To read a file is not enough.
func (f *facts) lookedFirst() bool {
	first := slices.IndexFunc(f.Deeds, digest.Deed.Edits)
	return first > 0 && slices.ContainsFunc(f.Deeds[:first], func(d digest.Deed) bool { return len(d.Programs) > 0 && !d.Alters })
}

// isBrief reports whether so little was said and done that all of it must be to the point.
// Of a task that sprawls, the rules believe only what is said outright.
func (f *facts) isBrief() bool {
	const sentences, asks, deeds = 12, 5, 20
	return len(f.final) <= sentences && len(f.Asks) <= asks && len(slices.DeleteFunc(slices.Clone(f.Deeds), func(d digest.Deed) bool { return d.Looks })) <= deeds
}

// unresolved returns why the task cannot be taken for done, or "".
func (f *facts) unresolved() string {
	var lastAct int
	var lastRun digest.Deed
	for _, d := range f.Deeds {
		if !d.Looks {
			lastAct = d.Seq
		}
		if !d.Looks && !isHousekeeping(d) && (d.Command != "" || d.Edits()) {
			lastRun = d
		}
	}
	closing := slices.DeleteFunc(slices.Clone(f.final), func(s digest.Saying) bool { return s.Seq < lastAct })
	opensWell := len(closing) > 0 && cues("fixed|resolved|solved|root cause").inText(closing[0].Text) && !giveUpCues.inText(closing[0].Text)
	givesUp := func(s digest.Saying) bool { return giveUpCues.inText(s.Text) && (f.isBrief() || s == closing[0]) }
	failedAtFirst := slices.ContainsFunc(f.symptoms, func(d digest.Deed) bool { return d.Failed })
	switch {
	case !opensWell && slices.ContainsFunc(closing, givesUp):
		return "the agent said that it had not got to the end of it"
	case !opensWell && !f.verified() && slices.ContainsFunc(closing, func(s digest.Saying) bool { return guessCues.inText(s.Text) }):
		return "it ended on a guess"
	case lastRun.Failed && (lastRun.Checks || len(closing) == 0) && !opensWell:
		return "its last command failed"
	case slices.ContainsFunc(f.Asks[min(1, len(f.Asks)):], func(a digest.Ask) bool {
		return a.Seq > lastAct && (a.Corrects && faultCues.inText(a.Gist) || f.reportsFault() && tellsOfRelapse(a))
	}):
		return "the user said that it still did not work"
	case failedAtFirst && f.proof == nil && !f.verified() && f.isBrief() && !fixedCues.in(f.told) && len(f.causes) == 0:
		return "what had failed was never seen to pass"
	case !f.Answered && !f.verified():
		return "it stopped with no reply and nothing checked"
	}
	return ""
}
