package index

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// pageBytes lets a page fit in one of SQLite's.
const pageBytes = 4020

// Page holds some terms of a segment with their postings.
type Page struct {
	// Last is its greatest term, by which it is looked up.
	Last string
	Data []byte
}

type pageWriter struct {
	pages []Page
	// data is the page that is being filled, and last its latest term.
	data, last []byte
}

func (w *pageWriter) add(term, postings []byte) {
	// Long postings get a page to themselves, so that reading a neighbour stays cheap.
	if len(w.data)+len(term)+len(postings) > pageBytes {
		w.flush()
	}
	w.data, w.last = appendField(appendField(w.data, term), postings), append(w.last[:0], term...)
}

func (w *pageWriter) flush() {
	if len(w.data) > 0 {
		w.pages, w.data = append(w.pages, Page{Last: string(w.last), Data: slices.Clone(w.data)}), w.data[:0]
	}
}

func appendField(data, field []byte) []byte {
	return append(binary.AppendUvarint(data, uint64(len(field))), field...)
}

// cutNumber and cutField take a value off the front of data. In damaged data
// they find nothing more, and never read out of bounds.
func cutNumber(data []byte) (number int, rest []byte) {
	if len(data) > 0 && data[0] < 0x80 {
		return int(data[0]), data[1:]
	}
	value, size := binary.Uvarint(data)
	if size <= 0 || value > 1<<40 {
		return 0, nil
	}
	return int(value), data[size:]
}

func cutField(data []byte) (field, rest []byte) {
	size, rest := cutNumber(data)
	if size > len(rest) {
		return nil, nil
	}
	return rest[:size], rest[size:]
}

// Entries returns the terms in a page's data, with their postings.
func Entries(page []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(term, postings []byte) bool) {
		for len(page) > 0 {
			var term, postings []byte
			term, page = cutField(page)
			if postings, page = cutField(page); !yield(term, postings) {
				return
			}
		}
	}
}

// Run is the documents of one stream that have a term. A stream may have several.
type Run struct {
	Stream int64
	Count  int
	data   []byte
}

func appendRun(postings []byte, r Run) []byte {
	return appendField(binary.AppendUvarint(binary.AppendUvarint(postings, uint64(r.Stream)), uint64(r.Count)), r.data)
}

func cutRun(postings []byte) (r Run, rest []byte) {
	stream, rest := cutNumber(postings)
	r.Stream = int64(stream)
	r.Count, rest = cutNumber(rest)
	r.data, rest = cutField(rest)
	return r, rest
}

// Runs returns the runs in a term's postings.
func Runs(postings []byte) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for len(postings) > 0 {
			var r Run
			if r, postings = cutRun(postings); !yield(r) {
				return
			}
		}
	}
}

// runWriter makes one run after another.
type runWriter struct {
	data        []byte
	count, last int
}

func (w *runWriter) post(number, frequency int, shape Shape) {
	gap := uint64(number-w.last) << 1
	data := w.data
	if frequency > 1 {
		data = binary.AppendUvarint(binary.AppendUvarint(data, gap|1), uint64(frequency))
	} else {
		data = binary.AppendUvarint(data, gap)
	}
	data = append(data, byte(shape))
	w.data, w.count, w.last = data, w.count+1, number
}

// end returns the run, which the next one overwrites.
func (w *runWriter) end(stream int64) Run {
	r := Run{Stream: stream, Count: w.count, data: w.data}
	*w = runWriter{data: w.data[:0]}
	return r
}

// Each calls visit for each document of the run, in rising order.
func (r Run) Each(visit func(number, frequency int, shape Shape)) {
	for number, data := 0, r.data; len(data) > 0; data = data[1:] {
		gap, frequency := 0, 1
		if gap, data = cutNumber(data); gap&1 == 1 {
			frequency, data = cutNumber(data)
		}
		if len(data) == 0 {
			return
		}
		number += gap >> 1
		visit(number, frequency, Shape(data[0]))
	}
}

// Source gives the data of a segment's pages in order, and nil after the last.
type Source func() ([]byte, error)

// Merge joins segments into one, and passes on its pages as they fill.
func Merge(sources []Source, emit func(Page) error) error {
	readers := make([]*entryReader, len(sources))
	for i, source := range sources {
		readers[i] = &entryReader{source: source}
		if err := readers[i].advance(); err != nil {
			return err
		}
	}
	var w pageWriter
	var joined []byte
	for {
		readers = slices.DeleteFunc(readers, func(r *entryReader) bool { return r.ended })
		if len(readers) == 0 {
			w.flush()
		}
		for _, page := range w.pages {
			if err := emit(page); err != nil {
				return err
			}
		}
		if w.pages = nil; len(readers) == 0 {
			return nil
		}
		least := slices.MinFunc(readers, func(a, b *entryReader) int { return bytes.Compare(a.term, b.term) }).term
		joined = joined[:0]
		for _, r := range readers {
			if bytes.Equal(r.term, least) {
				joined = append(joined, r.postings...)
				if err := r.advance(); err != nil {
					return err
				}
			}
		}
		w.add(least, joined)
	}
}

type entryReader struct {
	source               Source
	page, term, postings []byte
	ended                bool
}

func (r *entryReader) advance() (err error) {
	if len(r.page) == 0 {
		r.page, err = r.source()
		r.ended = len(r.page) == 0
	}
	r.term, r.page = cutField(r.page)
	r.postings, r.page = cutField(r.page)
	return err
}
