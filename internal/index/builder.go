package index

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Builder collects documents into a segment. It can be used again after
// [Builder.Pages], and is quicker for the words that it has already met.
//
// Its time goes to cache misses, so it keeps a few flat arrays and no list for each term.
type Builder struct {
	// Documents and Words count what has been added since the last segment.
	Documents, Words int

	vocabulary
	// tallies is indexed by term.
	tallies []tally
	// runs holds every run of the segment in the order made, each after the link to its term's previous one.
	runs []byte
	// inSegment, inRun and inDocument list the terms that each has.
	inSegment, inRun, inDocument []termID
	postings, sorted             []posting
}

// tally is what the builder has of one term.
type tally struct {
	// frequency counts it in the current document, and documents in the current run.
	frequency, documents uint32
	// lastRun is one more than the offset of its latest run, or 0.
	lastRun int
}

type posting struct {
	term              termID
	number, frequency uint32
	shape             Shape
}

// mostRemembered bounds the builder's memory.
const mostRemembered = 80_000

// Add adds documents of one stream, in rising order, and returns how many words they have.
func (b *Builder) Add(stream int64, documents []Document) (words int) {
	for _, d := range documents {
		words += b.addDocument(d)
	}
	b.endRuns(stream)
	b.Documents, b.Words = b.Documents+len(documents), b.Words+words
	return words
}

func (b *Builder) addDocument(d Document) (words int) {
	eachWord(composed(d.Text), func(word string) {
		words++
		for _, term := range b.idsOf(word) {
			b.count(term)
		}
	})
	if name := AuthorTerm(d.Author); name != "" {
		b.count(b.idOf(name))
	}
	shape := Shape(d.Class)<<sizeBits | sizeClass(words)
	for _, term := range b.inDocument {
		t := &b.tallies[term]
		b.postings = append(b.postings, posting{term: term, number: uint32(d.Number), frequency: t.frequency, shape: shape})
		if t.frequency, t.documents = 0, t.documents+1; t.documents == 1 {
			b.inRun = append(b.inRun, term)
		}
	}
	b.inDocument = b.inDocument[:0]
	return words
}

func (b *Builder) count(term termID) {
	for int(term) >= len(b.tallies) {
		b.tallies = append(b.tallies, tally{})
	}
	if b.tallies[term].frequency++; b.tallies[term].frequency == 1 {
		b.inDocument = append(b.inDocument, term)
	}
}

// endRuns sorts the stream's postings by term, and writes a run for each.
func (b *Builder) endRuns(stream int64) {
	// This is a counting sort, in which each term's count becomes the place of its next posting.
	var place uint32
	for _, term := range b.inRun {
		t := &b.tallies[term]
		place, t.documents = place+t.documents, place
	}
	b.sorted = append(b.sorted[:0], b.postings...)
	for _, p := range b.postings {
		t := &b.tallies[p.term]
		b.sorted[t.documents] = p
		t.documents++
	}
	var w runWriter
	var start uint32
	for _, term := range b.inRun {
		t := &b.tallies[term]
		for _, p := range b.sorted[start:t.documents] {
			w.post(int(p.number), int(p.frequency), p.shape)
		}
		if t.lastRun == 0 {
			b.inSegment = append(b.inSegment, term)
		}
		link := uint64(t.lastRun)
		start, *t = t.documents, tally{lastRun: len(b.runs) + 1}
		b.runs = appendRun(binary.AppendUvarint(b.runs, link), w.end(stream))
	}
	b.postings, b.inRun = b.postings[:0], b.inRun[:0]
}

// Pages returns the segment, and empties the builder.
func (b *Builder) Pages() []Page {
	slices.SortFunc(b.inSegment, func(x, y termID) int { return bytes.Compare(b.term(x), b.term(y)) })
	var w pageWriter
	var runs [][]byte
	var postings []byte
	for _, term := range b.inSegment {
		runs, postings = runs[:0], postings[:0]
		for link := b.tallies[term].lastRun; link > 0; {
			var from []byte
			link, from = cutNumber(b.runs[link-1:])
			_, rest := cutRun(from)
			runs = append(runs, from[:len(from)-len(rest)])
		}
		for _, run := range slices.Backward(runs) {
			postings = append(postings, run...)
		}
		w.add(b.term(term), postings)
		b.tallies[term].lastRun = 0
	}
	w.flush()
	b.runs, b.inSegment, b.Documents, b.Words = b.runs[:0], b.inSegment[:0], 0, 0
	if b.words.count > mostRemembered {
		b.vocabulary = vocabulary{}
	}
	return w.pages
}
