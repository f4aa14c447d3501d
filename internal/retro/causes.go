package retro

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
)

// lastCorrection returns the number of the last prompt that overturned what had been said, or 0.
func (f *facts) lastCorrection() (seq int) {
	for _, ask := range f.Asks[min(1, len(f.Asks)):] {
		if ask.Corrects && (faultCues.inText(ask.Gist) || cues("still|same|none|not").inText(ask.Gist)) {
			seq = ask.Seq
		}
	}
	return seq
}

// findCauses takes the first kind of account that there is: a cause named in a conclusion,
// the explanation in a commit, the last cause named on the way, or any explanation.
func (f *facts) findCauses() {
	const mostSentences, wholeThought = 3, 10
	after := f.lastCorrection()
	for _, account := range []struct {
		// outright is set if it is given as the cause.
		outright bool
		is       func(digest.Saying) bool
	}{
		{true, func(s digest.Saying) bool { return !s.Interim && namesCause(s) }},
		{true, func(s digest.Saying) bool { return s.Committed && tellsOfFault(s) && f.isOnTheMatter(s) }},
		{true, func(s digest.Saying) bool { return s.Found && namesCause(s) }},
		{true, func(s digest.Saying) bool { return namesCause(s) && prose.Words(s.Text).Len() >= wholeThought }},
		{false, func(s digest.Saying) bool {
			return (!s.Interim || f.isBrief() && becauseCues.inText(s.Text)) && f.explains(s)
		}},
		{false, f.opensAnswer},
		{false, f.readsEvidence},
	} {
		found := slices.DeleteFunc(slices.Clone(f.Sayings), func(s digest.Saying) bool { return s.Seq < after || !account.is(s) })
		if len(found) == 0 {
			continue
		}
		// A guess on the way gives way to the next, and a conclusion is only repeated.
		seq := found[0].Seq
		if found[0].Interim {
			seq = found[len(found)-1].Seq
		}
		found = slices.DeleteFunc(found, func(s digest.Saying) bool { return s.Seq != seq })
		f.causes, f.named = found[:min(mostSentences, len(found))], account.outright
		return
	}
}

// cure returns the number of the edit with which the mending began: the first since the cause was told, or else the first of all.
func (f *facts) cure() int {
	i := slices.IndexFunc(f.Deeds, func(d digest.Deed) bool {
		return d.Edits() && len(f.causes) > 0 && f.causes[0].Interim && d.Seq > f.causes[0].Seq
	})
	if i < 0 {
		i = slices.IndexFunc(f.Deeds, digest.Deed.Edits)
	}
	if i < 0 {
		return 0
	}
	return f.Deeds[i].Seq
}

// tellsOfFault spots the part of a commit's message that says what was wrong.
func tellsOfFault(s digest.Saying) bool {
	words := prose.Words(s.Text)
	return !words.HasAny("now") && !orderCues.open(words) && (faultCues.in(words) || becauseCues.in(words))
}

// isOnTheMatter tells a commit's message about this task from one about the earlier work that it took along.
func (f *facts) isOnTheMatter(s digest.Saying) bool {
	return len(f.Asks) > 0 && tellingTerms(s.Text).Shared(tellingTerms(f.title, f.Asks[0].Gist)) >= 2
}

// opensAnswer reports whether a sentence is how a short reply to a fault begins before it comes to the remedy. That is where a diagnosis goes.
func (f *facts) opensAnswer(s digest.Saying) bool {
	const fewestWords = 7
	i := slices.IndexFunc(f.final, func(s digest.Saying) bool { return prose.Words(s.Text).Len() >= fewestWords })
	if i < 0 || f.final[i] != s || !f.isBrief() || !f.reportsFault() && f.proof == nil || s.Sort == digest.Change || s.Sort == digest.StillOpen {
		return false
	}
	sentences := prose.Split(s.Text)
	words := prose.Words(sentences[0])
	rest := f.final[i+1:]
	isDeed := func(s digest.Saying) bool { return prose.Words(s.Text).StartsWith("i", "i've") }
	remedied := fixedCues.in(f.told) || slices.ContainsFunc(rest, isDeed) || f.proof != nil || f.Edited() && f.verified()
	goesOn := len(rest) > 0 || len(sentences) > 1
	isRemedy := fixedCues.in(words) || choseCues.in(words) || inVainCues.in(words) || words.HasAny("will") || words.StartsWith("i", "we", "i've")
	return remedied && goesOn && !isRemedy
}

// readsEvidence reports whether a sentence tells what was found by looking into a failure that was then left as it was.
func (f *facts) readsEvidence(s digest.Saying) bool {
	const fewestWords = 8
	if len(f.symptoms) == 0 || f.proof != nil || f.Edited() || !f.isBrief() || s.Interim || s.Hedged || s.Sort == digest.StillOpen || prose.Words(s.Text).Len() < fewestWords {
		return false
	}
	failure := f.symptoms[0]
	known := prose.TermsOf(f.request(), failure.Command, failure.Error)
	return failure.Failed && f.did(func(d digest.Deed) bool {
		news := slices.DeleteFunc(tellingTerms(d.Command, d.Result), func(term string) bool { return slices.Contains(known, term) })
		return d.Seq > failure.Seq && !d.Alters && d.Result != "" && news.Shared(prose.TermsOf(s.Text)) > 0
	})
}

func namesCause(s digest.Saying) bool {
	words := prose.Words(s.Text)
	if cues("may|might|maybe|probably|likely|possibly|perhaps|suspect*|unknown|unclear|let me|should be|must be|but wait").in(words) || words.StartsWith("if") || s.Sort == digest.StillOpen {
		return false
	}
	// "Root cause" may be no more than an entry in a list of what a report has.
	mentioned := words.HasAny("root cause", "the cause") && !words.Skip("the", "fixed").StartsWith("root cause", "cause")
	return s.Found || causeCues.in(words) || !mentioned && (s.Sort == digest.Cause || words.Skip("the").StartsWith("root cause"))
}

// explains reports whether a sentence tells how a fault came about, without calling that its cause.
func (f *facts) explains(s digest.Saying) bool {
	const fewestWords = 6
	words := prose.Words(prose.Split(s.Text)[0])
	if s.Sort == digest.StillOpen || words.Len() < fewestWords || inVainCues.in(words) || preventCues.in(words) ||
		cues("may|might|maybe|probably|likely|would|should|will").in(words) {
		return false
	}
	// What is so "now", or what the agent did, is the remedy.
	clause, result, _ := strings.Cut(string(words), " so ")
	remedy := prose.Phrase(clause+" ").HasAny("now", "no longer") || words.StartsWith("i", "we") || s.Sort == digest.Change && !strings.Contains(s.Text, ": ") ||
		prose.Words(result).StartsWith("i", "we", "that", "you") || prose.Words(result).HasAny("can", "will")
	switch {
	case becauseCues.in(words):
		return f.isBrief() || s.Committed || storyCues.in(words) && !remedy
	case remedy:
		return false
	}
	return (f.isBrief() || s.Committed) && storyCues.in(words) || storyCues.count(words) >= 2 && s.Sort == digest.Remark
}
