package prose

import (
	"slices"
	"strings"
	"unicode"
)

// Stance is a short statement, reduced to what it is for and what it is against.
// Unlike [Terms], it tells "tabs, not spaces" from "spaces, not tabs", and 2 from 4.
type Stance struct {
	wants, rejects Terms
	// frame is its words in order, without those that only stress it.
	frame []string
}

// StanceOf reads a statement.
func StanceOf(text string) Stance {
	var s Stance
	var wanted, rejected []string
	prefers := Words(text).HasAny("prefer", "prefers", "preferred", "favour", "favor")
	for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(text, "`", ""), func(r rune) bool { return strings.ContainsRune(",;:—(", r) }) {
		against := false
		for word := range strings.FieldsSeq(string(Words(clause))) {
			switch {
			case isStress(word):
				continue
			case isDenial(word), word == "over" && prefers:
				against = true
			case word == "but":
				against = false
			case against:
				rejected = append(rejected, word)
			default:
				wanted = append(wanted, word)
			}
			s.frame = append(s.frame, word)
		}
	}
	s.wants, s.rejects = exactTerms(wanted), exactTerms(rejected)
	return s
}

// exactTerms keeps the small words on which a rule can turn.
func exactTerms(words []string) Terms {
	terms := TermsOf(words...)
	for _, word := range words {
		if word == "before" || word == "after" || word == "only" || len(word) == 1 && word != "a" && word != "i" && !unicode.IsPunct(rune(word[0])) {
			terms = append(terms, word)
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func isDenial(word string) bool {
	switch word {
	case "not", "never", "no", "cannot", "avoid", "stop", "without", "instead", "rather", "off", "dont":
		return true
	}
	return strings.HasSuffix(word, "n't")
}

func isStress(word string) bool {
	switch word {
	case "always", "ever", "please", "remember", "now", "longer", "the", "a", "an", "this", "we", "i", "you", "must", "should",
		"prefer", "prefers", "preferred", "project", "repo", "repository", "codebase", "future", "going", "forward", "open":
		return true
	}
	return false
}

func (s Stance) size() int { return len(s.wants) + len(s.rejects) }

func (s Stance) shared(other Stance) int {
	return s.wants.Shared(other.wants) + s.rejects.Shared(other.rejects)
}

// Same reports whether two statements say the same.
func (s Stance) Same(other Stance) bool {
	if s.size() == 0 {
		return len(s.frame) > 0 && slices.Equal(s.frame, other.frame)
	}
	return slices.Equal(s.wants, other.wants) && slices.Equal(s.rejects, other.rejects)
}

// Repeats reports whether s says most of what other does, and nothing more.
func (s Stance) Repeats(other Stance) bool {
	if s.Same(other) {
		return true
	}
	// What "tests need no network" is about is not thereby something that it wants.
	sameWay := len(s.rejects) > 0 || len(other.rejects) == 0 || len(s.wants) >= len(other.wants)
	return sameWay && s.shared(other) == s.size() && s.size()*2 >= other.size() && s.size() > 0
}

// Denies reports whether one of the two wants what the other is against, and they speak of little else.
func (s Stance) Denies(other Stance) bool {
	opposed := func(a, b Stance) bool {
		rest := len(b.wants) - b.wants.Shared(a.rejects) - b.wants.Shared(a.wants)
		return a.rejects.Within(b.wants) >= 0.6 && a.rejects.Shared(b.rejects) == 0 && rest <= 1
	}
	return opposed(s, other) || opposed(other, s)
}

// Rivals reports whether s may take the place of other: it denies it, says it
// with more to it, or gives another value for the same thing.
func (s Stance) Rivals(other Stance) bool {
	if s.Same(other) {
		return false
	}
	shared := s.shared(other)
	own, theirs := s.size()-shared, other.size()-shared
	if s.Denies(other) || other.Repeats(s) || shared >= 2 && own == 1 && theirs == 1 {
		return true
	}
	// The two read alike at both ends, and differ in one stretch between.
	a, b := s.frame, other.frame
	for len(a) > 0 && len(b) > 0 && stem(a[0]) == stem(b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && stem(a[len(a)-1]) == stem(b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return shared > 0 && own > 0 && theirs > 0 && len(a)*2 < len(s.frame) && len(b)*2 < len(other.frame)
}
