// Package carve reads rows straight from the pages of an SQLite file that SQLite itself
// refuses, or gives up on halfway. It trusts no byte, and follows sqlite.org/fileformat2.html.
//
// Walk each tree with [File.Walk], and then gather what no tree led to with [File.Orphans].
package carve

import (
	"encoding/binary"
	"io"
	"math"
)

const (
	magic       = "SQLite format 3\x00"
	headerBytes = 100
	// usualPage is the size of a page where the header does not say.
	usualPage = 4096
	// SchemaRoot is the first page of the table that lists the others.
	SchemaRoot = 1
)

// The kinds of page. A table WITHOUT ROWID is stored as an index.
const (
	interiorIndex = 2
	interiorTable = 5
	leafIndex     = 10
	leafTable     = 13
)

// Row is a record, whose values are nil, int64, float64, string or []byte.
type Row struct {
	// HasID is set for the row of a table with rowids.
	HasID  bool
	ID     int64
	Values []any
}

// File is a database that nothing is writing to.
type File struct {
	// UserVersion is the header's, or 0 if the header is damaged.
	UserVersion int

	source    io.ReaderAt
	pageBytes int
	pages     uint32
	visited   map[uint32]bool
}

// Open reads the header of a file of some size.
func Open(source io.ReaderAt, size int64) *File {
	f := &File{source: source, pageBytes: usualPage, visited: map[uint32]bool{}}
	header := make([]byte, headerBytes)
	if _, err := source.ReadAt(header, 0); err == nil && string(header[:len(magic)]) == magic {
		f.UserVersion = int(binary.BigEndian.Uint32(header[60:]))
		if n := int(binary.BigEndian.Uint16(header[16:])); n >= 512 && n&(n-1) == 0 {
			f.pageBytes = n
		}
	}
	f.pages = uint32(size / int64(f.pageBytes))
	return f
}

func (f *File) page(number uint32) []byte {
	page := make([]byte, f.pageBytes)
	if _, err := f.source.ReadAt(page, (int64(number)-1)*int64(f.pageBytes)); err != nil {
		return nil
	}
	return page
}

// Walk calls visit for each row of the tree at root that can be read, and reports whether all could.
func (f *File) Walk(root uint32, visit func(Row)) (whole bool) {
	if f.visited[root] {
		return false
	}
	page := f.page(root)
	start := 0
	if root == SchemaRoot {
		start = headerBytes
	}
	if page == nil {
		return false
	}
	kind, pointers := page[start], start+8
	interior := kind == interiorIndex || kind == interiorTable
	if interior {
		pointers += 4
	}
	cells := int(binary.BigEndian.Uint16(page[start+3:]))
	if !interior && kind != leafIndex && kind != leafTable || pointers+2*cells > len(page) {
		return false
	}
	f.visited[root], whole = true, true
	for i := range cells {
		at := int(binary.BigEndian.Uint16(page[pointers+2*i:]))
		if at < pointers+2*cells || at+4 > len(page) {
			whole = false
			continue
		}
		cell := page[at:]
		if interior {
			whole, cell = f.Walk(binary.BigEndian.Uint32(cell), visit) && whole, cell[4:]
		}
		if kind == interiorTable {
			continue
		}
		if row, ok := f.rowOf(cell, kind == leafTable); ok {
			visit(row)
		} else {
			whole = false
		}
	}
	return (!interior || f.Walk(binary.BigEndian.Uint32(page[start+8:]), visit)) && whole
}

// Orphans calls visit for each row in the pages that no walk has reached.
func (f *File) Orphans(visit func(Row)) {
	for number := uint32(SchemaRoot); number <= f.pages; number++ {
		f.Walk(number, visit)
	}
}

// Again forgets which pages have been reached.
func (f *File) Again() { clear(f.visited) }

func (f *File) rowOf(cell []byte, hasID bool) (row Row, ok bool) {
	size, cell := cutVarint(cell)
	// mostLocal is how much of a record may stay in its page. Of a longer one, at least leastLocal does.
	mostLocal, leastLocal := int64((f.pageBytes-12)*64/255-23), int64((f.pageBytes-12)*32/255-23)
	if row.HasID = hasID; hasID {
		row.ID, cell = cutVarint(cell)
		mostLocal = int64(f.pageBytes - 35)
	}
	if size < 0 || size > int64(f.pages)*int64(f.pageBytes) {
		return row, false
	}
	local, pointer := size, int64(0)
	if size > mostLocal {
		if local, pointer = leastLocal+(size-leastLocal)%int64(f.pageBytes-4), 4; local > mostLocal {
			local = leastLocal
		}
	}
	if local+pointer > int64(len(cell)) {
		return row, false
	}
	record := append([]byte{}, cell[:local]...)
	for next := cell[local:]; int64(len(record)) < size; {
		if next = f.page(binary.BigEndian.Uint32(next)); next == nil {
			return row, false
		}
		record = append(record, next[4:min(int64(len(next)), 4+size-int64(len(record)))]...)
	}
	row.Values, ok = valuesOf(record)
	return row, ok
}

func valuesOf(record []byte) (values []any, ok bool) {
	headerSize, rest := cutVarint(record)
	if headerSize > int64(len(record)) || headerSize <= int64(len(record)-len(rest)) {
		return nil, false
	}
	types, body := record[len(record)-len(rest):headerSize], record[headerSize:]
	for len(types) > 0 {
		var serial int64
		serial, types = cutVarint(types)
		size := (serial - 12) / 2
		if serial >= 0 && serial < 10 {
			size = [...]int64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}[serial]
		} else if serial < 12 {
			return nil, false
		}
		if size > int64(len(body)) {
			return nil, false
		}
		values, body = append(values, valueOf(serial, body[:size])), body[size:]
	}
	return values, len(body) == 0
}

func valueOf(serial int64, data []byte) any {
	switch {
	case serial == 0:
		return nil
	case serial < 7:
		number := int64(int8(data[0]))
		for _, b := range data[1:] {
			number = number<<8 | int64(b)
		}
		return number
	case serial == 7:
		return math.Float64frombits(binary.BigEndian.Uint64(data))
	case serial < 10:
		return serial - 8
	case serial%2 == 0:
		return data
	}
	return string(data)
}

// cutVarint takes a number off the front of data: seven bits a byte, the highest first, and all eight of a ninth. It is -1 if data ends first.
func cutVarint(data []byte) (number int64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return number<<8 | int64(b), data[i+1:]
		}
		if number = number<<7 | int64(b&0x7f); b < 0x80 {
			return number, data[i+1:]
		}
	}
	return -1, nil
}
