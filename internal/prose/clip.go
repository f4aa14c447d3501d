package prose

import (
	"strings"
	"unicode/utf8"
)

// Clip returns text on one line of at most limit bytes, cut at a word and marked if it was longer.
func Clip(text string, limit int) string {
	text = strings.Join(strings.Fields(Head(text, 8*limit)), " ")
	if len(text) <= limit {
		return text
	}
	text = Head(text, limit-len("…"))
	if space := strings.LastIndex(text, " "); space > limit*2/3 {
		text = text[:space]
	}
	return strings.TrimRight(text, " ,;:.") + "…"
}

// ClipMiddle is like [Clip], but keeps the end too, where an error has its cause.
func ClipMiddle(text string, limit int) string {
	if whole := Clip(text, limit); !strings.HasSuffix(whole, "…") {
		return whole
	}
	_, end, _ := strings.Cut(strings.Join(strings.Fields(Tail(text, limit/3)), " "), " ")
	return strings.TrimSpace(Clip(text, limit-len(end)-1) + " " + end)
}

// Head returns at most the first limit bytes of text, without cutting a character.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:max(0, limit)]
}

// Tail returns at most the last limit bytes of text, without cutting a character.
func Tail(text string, limit int) string {
	start := max(0, len(text)-limit)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}
