package retro

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/prose"
)

// request returns the start of the task's first prompt, or "".
func (f *facts) request() string {
	if len(f.Asks) == 0 {
		return ""
	}
	return f.Asks[0].Gist
}

// reportsFault reports whether the user told of something wrong.
func (f *facts) reportsFault() bool {
	switch {
	case len(f.Asks) == 0:
		return false
	case !f.isBrief():
		return f.Asks[0].Error != "" || faultCues.inText(f.title+" "+f.request())
	case cues("add|write|create|implement|build|draft|generate").open(prose.Words(f.request())) && !cues("fix|bug").in(f.asked):
		return false // what is to be made may well deal with errors
	}
	return faultCues.in(f.asked) || f.complains() && !f.onlyAdded() || slices.ContainsFunc(f.Asks, func(a digest.Ask) bool { return a.Error != "" })
}

// complains reports whether the request only says how things are, which people do when they should be otherwise.
func (f *facts) complains() bool {
	clauses := strings.FieldsFunc(f.request(), func(r rune) bool { return strings.ContainsRune(".,;:!?", r) })
	// A lone statement with a question mark is one of surprise.
	surprised := len(clauses) == 1 && f.Edited() && !f.asksWhich() && !cues("is|are|does|did|has|have|who|when|where|why|any").open(prose.Words(f.request()))
	return (!f.Asks[0].Question || surprised) && !strings.HasPrefix(f.request(), "/") && !slices.ContainsFunc(clauses, func(clause string) bool {
		words := prose.Words(clause).Skip("ok", "okay", "hi", "hey", "now", "so", "and", "then", "also", "just")
		// Any verb that an object follows at once gives an order.
		hasObject := !strings.HasSuffix(words.First(), "ing") && !cues("i|we|it|since|after|on|in|at|for|with|when|every|all|only|but").open(words) && cues("the|a|an|our|my|me|all|up|it|these").open(words.Skip(words.First()))
		return orderCues.open(words) || hasObject || cues("please|can you|could you|need|needs|want|wants|should have").in(words) ||
			words.HasAny("should") && !words.HasAny("should be") && !f.asked.HasAny("but", "instead", "not")
	})
}

// onlyAdded reports whether nothing was seen to fail and the edits took nothing away, as when what was lacking is a feature.
func (f *facts) onlyAdded() bool {
	return f.Edited() && len(f.symptoms) == 0 && !f.named && !(becauseCues + "|" + storyCues).in(f.told) && !f.did(func(d digest.Deed) bool {
		return d.Edits() && (len(d.Diff) == 0 || slices.ContainsFunc(d.Diff, func(line string) bool {
			return line[0] == '-' && !slices.ContainsFunc(d.Diff, func(added string) bool { return added[0] == '+' && strings.Contains(added, line[1:]) })
		}))
	})
}

// goesOnWith reports whether the task takes up the hunt for a fault that the one before it left off.
func (f *facts) goesOnWith(before *facts) bool {
	return len(f.Asks) > 0 && f.Asks[0].Error == "" && len(before.Asks) > 0 && before.seeksCause() && !before.named && before.proof == nil &&
		tellingTerms(before.request()).Shared(tellingTerms(f.request())) > 0
}

// tellsOfRelapse spots a prompt which says that a fault is still there, or is back.
func tellsOfRelapse(a digest.Ask) bool {
	words := prose.Words(a.Gist)
	return !a.Question && !a.Agrees && !orderCues.open(words) && words.HasAny("still", "again") &&
		!cues("thank*|great|good|fine|works|working|up|running|green|passes|passing|can").in(words)
}

// isUndoneBy reports whether the next task opens with the news that this one's fault is back.
func (f *facts) isUndoneBy(next *facts) bool {
	return len(next.Asks) > 0 && tellsOfRelapse(next.Asks[0]) && tellingTerms(f.title, f.request()).Shared(tellingTerms(next.request())) > 0
}

func (f *facts) seeksCause() bool {
	return diagnoseCues.in(f.asked) || f.asked.HasAny("why") && !f.asked.HasAny("why not") && (f.isBrief() || f.reportsFault() || f.named)
}

// asksWhich reports whether the request puts alternatives to the agent.
func (f *facts) asksWhich() bool {
	return strings.Contains(f.request(), "?") && cues("or").inText(f.request())
}

func (f *facts) asksToChoose() bool { return chooseCues.in(f.asked) || f.asksWhich() }

// namesProduct reports whether the request has a proper name that the agent's reply has too.
func (f *facts) namesProduct() bool {
	words := strings.Fields(f.request())
	for i, word := range words {
		if i > 0 && !strings.ContainsAny(words[i-1], ".?!") && unicode.IsUpper([]rune(word)[0]) && word != strings.ToUpper(word) &&
			strings.Contains(string(f.told), " "+prose.Words(word).First()) {
			return true
		}
	}
	return false
}
