package jsonl

import (
	"iter"
	"strings"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
)

// Skimmer is like a [Parser], for a format of which most is not kept. Its records are never
// copied out of the reader's buffer, and are taken apart in the pass that validates them.
type Skimmer interface {
	Skim(record []Field, batch *agent.Batch) bool
}

// Field is a member of a lent object. Its name is lent too: compare it, and do not keep it.
type Field struct {
	Name  string
	Value Lent
}

// Lent is a JSON value in a buffer that the next line overwrites. All text that its methods return is a copy.
type Lent struct{ value Value }

// lend returns a line as a string, which holds only until the next is read.
func lend(line []byte) string { return unsafe.String(unsafe.SliceData(line), len(line)) }

// own returns a line as a string that lasts. One that is too long for the buffer is a copy already.
func own(line []byte) string {
	if len(line) > bufferBytes {
		return lend(line)
	}
	return string(line)
}

// Exists reports whether there is a value at all.
func (l Lent) Exists() bool { return l.value != "" }

// IsString reports whether the value is a string.
func (l Lent) IsString() bool { return l.value.isString() }

// IsList reports whether the value is an array.
func (l Lent) IsList() bool { return strings.HasPrefix(string(l.value), "[") }

// Str is [Value.Str].
func (l Lent) Str() string {
	if strings.IndexByte(string(l.value), '\\') >= 0 {
		return l.value.Str() // decoding makes a copy
	}
	return strings.Clone(l.value.Str())
}

// Text is [Text].
func (l Lent) Text() string {
	if !l.IsList() {
		return l.Str()
	}
	return joinTexts(l.value, func(text Value) string { return Lent{text}.Str() })
}

// Bool is [gjson.Result.Bool].
func (l Lent) Bool() bool { return l.value.Parse().Bool() }

// Time is [Time].
func (l Lent) Time() time.Time { return Time(l.value.Parse()) }

// Parse is [Value.Parse], of a copy.
func (l Lent) Parse() gjson.Result { return Value(strings.Clone(string(l.value))).Parse() }

// Members is [Members]. The names are lent too.
func (l Lent) Members() iter.Seq2[string, Lent] {
	return func(yield func(string, Lent) bool) {
		for name, value := range Members(string(l.value)) {
			if !yield(name, Lent{value}) {
				return
			}
		}
	}
}

// Member returns the first member of an object that has a name.
func (l Lent) Member(name string) Lent { return Lent{member(string(l.value), name)} }

// Elements is [Elements].
func (l Lent) Elements() iter.Seq[Lent] {
	return func(yield func(Lent) bool) {
		for element := range Elements(string(l.value)) {
			if !yield(Lent{element}) {
				return
			}
		}
	}
}

// skimming hands the records of each line to a skimmer.
func skimming(skimmer Skimmer) lineParser {
	var fields []Field
	return func(line []byte, batch *agent.Batch) (intact bool) {
		if fields, intact = fieldsOf(strings.Trim(lend(line), padding), fields[:0]); intact {
			return skimmer.Skim(fields, batch)
		}
		records, intact := salvage(lend(line))
		for _, record := range records {
			fields, _ = fieldsOf(record, fields[:0])
			intact = skimmer.Skim(fields, batch) && intact
		}
		return intact
	}
}

// fieldsOf is [IsRecord], and adds the record's members to fields.
func fieldsOf(text string, fields []Field) (_ []Field, valid bool) {
	rest, valid := strings.CutPrefix(text, "{")
	if valid {
		rest, valid = cutList(rest, '}', maxDepth, &fields)
	}
	return fields, valid && skipSpace(rest) == ""
}
