package digest

// Signs says how likely a sentence from a chat is to matter later: 0 for a question or
// filler, 1 for any statement, 2 for one about the speaker, and 3 for one that asks to be kept.
func Signs(sentence string) int {
	_, signs := mostLasting(sentence)
	return signs
}
