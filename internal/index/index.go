// Package index is the format of baton's full-text index. The store keeps its
// pages; this package makes, merges and reads them.
//
// A stream is a numbered sequence of documents, such as a session's events. Each
// transaction that adds documents writes one segment: pages of terms in order.
//
//	page     = { length, term, length, postings }
//	postings = { stream, count, length, { gap<<1 | repeated, [frequency], shape } }
//
// Numbers are unsigned varints, and a gap is the step from the last document's
// number. The shape is one byte, the document's class above its size. So postings
// hold all that ranking needs, and merging segments only joins them end to end.
//
// SQLite's FTS5 was measured in this place: docs/performance.md has the figures.
package index

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// Class is the sort of text that a document is.
type Class uint8

// The classes. There is room for eight.
const (
	Prompt Class = iota
	Reply
	Command
	Output
	Curated
)

// Document is a text to be indexed.
type Document struct {
	Number int
	Class  Class
	Text   string
	Author string
}

// Builder collects documents into a segment. It can be used again after
// [Builder.Pages], and is quicker for the words that it has already met.
type Builder struct {
	// Documents and Words count what has been added since the last segment.
	Documents, Words int

	byWord  map[string][]*list
	byTerm  map[string]*list
	pending []*list
}

// list is one term's postings in the making.
type list struct {
	term          string
	done, run     []byte
	count, last   int
	frequency     int
	pending, open bool
}

// mostRemembered bounds the builder's memory.
const mostRemembered = 200_000

// Add adds documents of one stream, in rising order, and returns how many words they have.
func (b *Builder) Add(stream int64, documents []Document) (words int) {
	var inRun, inDocument []*list
	count := func(lists []*list) {
		for _, l := range lists {
			if l.frequency++; l.frequency == 1 {
				inDocument = append(inDocument, l)
			}
		}
	}
	for _, d := range documents {
		size := 0
		inDocument = inDocument[:0]
		eachWord(composed(d.Text), func(word string) {
			size++
			count(b.listsOf(word))
		})
		if name := AuthorTerm(d.Author); name != "" {
			count([]*list{b.listOf(name)})
		}
		shape := byte(d.Class)<<sizeBits | sizeClass(size)
		for _, l := range inDocument {
			if !l.open {
				l.open, inRun = true, append(inRun, l)
			}
			l.post(d.Number, shape)
		}
		words += size
	}
	for _, l := range inRun {
		if l.endRun(stream); !l.pending {
			l.pending, b.pending = true, append(b.pending, l)
		}
	}
	b.Documents, b.Words = b.Documents+len(documents), b.Words+words
	return words
}

func (b *Builder) listsOf(word string) []*list {
	lists, known := b.byWord[word]
	if known {
		return lists
	}
	parts, whole := termsOf(word)
	if whole != "" {
		parts = append(parts, whole)
	}
	for _, term := range parts {
		lists = append(lists, b.listOf(term))
	}
	if len(lists) > 0 {
		b.byWord[strings.Clone(word)] = lists
	}
	return lists
}

func (b *Builder) listOf(term string) *list {
	if b.byTerm == nil {
		b.byTerm, b.byWord = map[string]*list{}, map[string][]*list{}
	}
	l := b.byTerm[term]
	if l == nil {
		l = &list{term: strings.Clone(term)}
		b.byTerm[l.term] = l
	}
	return l
}

func (l *list) post(number int, shape byte) {
	gap := uint64(number-l.last) << 1
	if l.frequency > 1 {
		l.run = binary.AppendUvarint(binary.AppendUvarint(l.run, gap|1), uint64(l.frequency))
	} else {
		l.run = binary.AppendUvarint(l.run, gap)
	}
	l.run, l.count, l.last, l.frequency = append(l.run, shape), l.count+1, number, 0
}

func (l *list) endRun(stream int64) {
	l.done = appendRun(l.done, Run{Stream: stream, Count: l.count, data: l.run})
	l.run, l.count, l.last, l.open = l.run[:0], 0, 0, false
}

// Pages returns the segment, and empties the builder.
func (b *Builder) Pages() []Page {
	slices.SortFunc(b.pending, func(x, y *list) int { return strings.Compare(x.term, y.term) })
	var w pageWriter
	for _, l := range b.pending {
		w.add(l.term, l.done)
		l.done, l.pending = l.done[:0], false
	}
	b.pending, b.Documents, b.Words = b.pending[:0], 0, 0
	if len(b.byWord) > mostRemembered {
		b.byWord, b.byTerm = nil, nil
	}
	w.flush()
	return w.pages
}

// AuthorTerm returns the term that marks an author's documents, or "" for no author.
func AuthorTerm(name string) string {
	words := strings.Fields(Fold(name))
	if len(words) == 0 || len(words[0]) > longestWord {
		return ""
	}
	return "@" + words[0]
}

const (
	sizeBits = 5
	// sizeStep is the ratio between one size class and the next.
	sizeStep = 1.4
)

func sizeClass(words int) byte {
	return byte(min(1<<sizeBits-1, math.Round(math.Log(float64(max(words, 1)))/math.Log(sizeStep))))
}

// Shape is a document's class and rough size.
type Shape byte

// Class returns the sort of text.
func (s Shape) Class() Class { return Class(s >> sizeBits) }

// Words returns about how many words the document has.
func (s Shape) Words() float64 { return math.Pow(sizeStep, float64(s&(1<<sizeBits-1))) }
