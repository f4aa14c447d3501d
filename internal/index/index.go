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
	"math"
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

func sizeClass(words int) Shape {
	return Shape(min(1<<sizeBits-1, math.Round(math.Log(float64(max(words, 1)))/math.Log(sizeStep))))
}

// Shape is a document's class and rough size.
type Shape byte

// Class returns the sort of text.
func (s Shape) Class() Class { return Class(s >> sizeBits) }

// Words returns about how many words the document has.
func (s Shape) Words() float64 { return math.Pow(sizeStep, float64(s&(1<<sizeBits-1))) }
