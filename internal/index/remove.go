package index

import "slices"

// Removal says which documents are to go, by stream. A stream with no numbers goes whole.
type Removal map[int64]map[int]bool

// From returns what is left of a page, and whether anything went. What is left may be nothing.
func (rm Removal) From(data []byte) (left Page, changed bool) {
	if !rm.touches(data) {
		return Page{}, false
	}
	var kept []byte
	for term, postings := range Entries(data) {
		kept = kept[:0]
		for run := range Runs(postings) {
			if run = rm.from(run); run.Count > 0 {
				kept = appendRun(kept, run)
			}
		}
		if len(kept) > 0 {
			left.Last, left.Data = string(term), appendField(appendField(left.Data, term), kept)
		}
	}
	return left, !slices.Equal(left.Data, data)
}

func (rm Removal) touches(data []byte) bool {
	for _, postings := range Entries(data) {
		for run := range Runs(postings) {
			if _, ok := rm[run.Stream]; ok {
				return true
			}
		}
	}
	return false
}

func (rm Removal) from(run Run) Run {
	numbers, ok := rm[run.Stream]
	if !ok {
		return run
	}
	var w runWriter
	run.Each(func(number, frequency int, shape Shape) {
		if len(numbers) > 0 && !numbers[number] {
			w.post(number, frequency, shape)
		}
	})
	return w.end(run.Stream)
}

// Words returns how many words a text counts for, as [Builder.Add] counts them.
func Words(text string) (words int) {
	eachWord(composed(text), func(string) { words++ })
	return words
}
