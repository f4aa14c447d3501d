package memory

import (
	"strings"

	"github.com/baton/baton/internal/prose"
)

// The cues err towards silence: each proposal costs a person's attention.
var (
	lastingCues = []string{
		"from now on", "going forward", "in all future", "in future sessions", "as a rule", "as a general rule", "i always want",
		"i never want you", "you should always", "you should never", "you must always", "you must never", "our convention is", "i keep telling you",
	}
	lastingOpeners = []string{
		"remember that", "remember we", "i prefer", "we prefer", "i generally prefer", "for future reference", "in future", "in the future please",
		"in this repo we", "in this project we", "in this codebase we",
	}
	// After "always" or "never" these make an order, where "always fails" is a report.
	ruleVerbs = []string{
		"add", "address", "allow", "answer", "ask", "avoid", "branch", "build", "bump", "call", "change", "check", "commit", "confirm", "create",
		"delete", "deploy", "disable", "display", "document", "edit", "enable", "end", "enforce", "escape", "explain", "expose", "follow", "force",
		"format", "generate", "handle", "hardcode", "hard", "import", "include", "indent", "install", "keep", "lint", "log", "make", "mask",
		"mention", "merge", "mock", "modify", "name", "open", "overwrite", "pass", "pin", "prefer", "prefix", "print", "provide", "publish", "push",
		"put", "quote", "read", "rebase", "remove", "rename", "reply", "respond", "return", "run", "send", "set", "show", "sign", "skip", "sort",
		"squash", "start", "store", "suggest", "tag", "test", "touch", "update", "use", "validate", "verify", "work", "wrap", "write",
	}
	passingCues = []string{
		"for now", "this time", "today", "yet", "this pr", "this branch", "this task", "this session", "this change", "this one", "that one",
		"option", "the first", "the second", "the former", "the latter",
	}
	openers = []string{"no", "ok", "okay", "also", "and", "but", "oh", "so", "btw", "please", "yes", "thanks", "note", "important", "actually", "remember"}
)

// IsLasting reports whether a sentence of a person's sets a rule that is meant to outlast the task.
func IsLasting(sentence string) bool {
	const mostWords = 45
	words := prose.Words(sentence)
	if !words.HasAny(lastingCues...) && !words.StartsWith(lastingOpeners...) && !words.Skip(openers...).StartsWith(lastingOpeners...) && !ordersForGood(sentence) {
		return false
	}
	// "Never use that again" means nothing without what came before.
	own := prose.TermsOf(sentence)
	standsAlone := len(own) > own.Shared(prose.TermsOf("always never ever remember prefer future going forward"))
	return standsAlone && words.Len() <= mostWords && !words.HasAny(passingCues...) && !strings.HasSuffix(sentence, ":") && !prose.IsQuestion(sentence)
}

// ordersForGood spots "always" or "never" before an order, at the start of any clause.
func ordersForGood(sentence string) bool {
	for clause := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return strings.ContainsRune(",;:—", r) }) {
		words := prose.Words(clause).Skip(openers...).Skip("we", "to", "don't", "do", "not")
		if words.StartsWith("always", "never", "ever") && words.Skip("always", "never", "ever").StartsWith(ruleVerbs...) {
			return true
		}
	}
	return false
}

// withoutOpener drops the likes of "No, " from the start of a sentence.
func withoutOpener(sentence string) string {
	if cut := strings.IndexAny(sentence, ",:"); cut > 0 && prose.Words(sentence[:cut]).Only(openers...) {
		return withoutOpener(strings.TrimSpace(sentence[cut+1:]))
	}
	return sentence
}
