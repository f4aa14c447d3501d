package redact

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

const (
	// ForgottenMarker stands where a forgotten secret did.
	ForgottenMarker = markerOpen + "forgotten]"

	// shortestSecret is also how many bytes a hint is made from.
	shortestSecret = 6
	longestSecret  = 64 << 10
	// hintBits is enough to pass over nearly every place in a text, and too few to tell what a secret starts with.
	hintBits = 14
)

// mark finds one spelling of a secret, and cannot be turned back into it.
type mark struct {
	Hint   uint16
	Length uint32
	Key    [16]byte
	Sum    [16]byte
}

// Marks returns what is stored of a secret that the user forgets: one keyed hash for each way of spelling it.
func Marks(secret string) ([][]byte, error) {
	switch secret = strings.TrimSpace(secret); {
	case len(secret) < shortestSecret:
		return nil, fmt.Errorf("a secret of fewer than %d characters would be found inside other words; give it with what stands beside it", shortestSecret)
	case len(secret) > longestSecret:
		return nil, fmt.Errorf("a secret may have up to %d kB; forget the message that holds it", longestSecret>>10)
	case strings.Contains(ForgottenMarker, strings.ToLower(secret)):
		return nil, errors.New("that is what stands in for a forgotten secret")
	}
	var marks [][]byte
	for _, spelling := range spellings(secret) {
		m := mark{Length: uint32(len(spelling))}
		var window uint64
		for i := range shortestSecret {
			window, m.Hint = slide(window, spelling[i])
		}
		_, _ = rand.Read(m.Key[:]) // it never fails
		m.Sum = m.sumOf(spelling)
		data, err := binary.Append(nil, binary.BigEndian, m)
		if err != nil {
			return nil, err
		}
		marks = append(marks, data)
	}
	return marks, nil
}

// slide moves a window of shortestSecret bytes on by one, and returns its hint.
func slide(window uint64, c byte) (uint64, uint16) {
	window = (window<<8 | uint64(toLower(c))) & (1<<(8*shortestSecret) - 1)
	return window, uint16(window * 0x9E3779B97F4A7C15 >> (64 - hintBits))
}

func (m mark) sumOf(text string) [16]byte {
	keyed := append(make([]byte, 0, 256), m.Key[:]...)
	for i := range len(text) {
		keyed = append(keyed, toLower(text[i]))
	}
	sum := sha256.Sum256(keyed)
	return [16]byte(sum[:])
}

// Forgotten finds forgotten secrets by their marks, in either case and inside
// longer words. It takes one pass, however many there are. A nil one finds none.
type Forgotten struct {
	hinted [1 << hintBits]bool
	marks  map[uint16][]mark
}

// NewForgotten returns a finder for marks, or nil if there are none.
func NewForgotten(marks [][]byte) (*Forgotten, error) {
	if len(marks) == 0 {
		return nil, nil
	}
	f := &Forgotten{marks: map[uint16][]mark{}}
	for _, data := range marks {
		var m mark
		if err := binary.Read(bytes.NewReader(data), binary.BigEndian, &m); err != nil || m.Hint >= 1<<hintBits || m.Length < shortestSecret {
			return nil, errors.New("the record of a forgotten secret is damaged")
		}
		f.hinted[m.Hint], f.marks[m.Hint] = true, append(f.marks[m.Hint], m)
	}
	return f, nil
}

// find returns where the secrets are. Those that overlap are one.
func (f *Forgotten) find(s string) (found []secret) {
	if f == nil {
		return nil
	}
	var window uint64
	var hint uint16
	for i := range len(s) {
		if window, hint = slide(window, s[i]); !f.hinted[hint] || i+1 < shortestSecret {
			continue
		}
		start := i + 1 - shortestSecret
		for _, m := range f.marks[hint] {
			end := start + int(m.Length)
			if end > len(s) || m.sumOf(s[start:end]) != m.Sum {
				continue
			}
			if last := len(found) - 1; last >= 0 && start < found[last].end {
				found[last].end = max(found[last].end, end)
			} else {
				found = append(found, secret{start: start, end: end})
			}
		}
	}
	return found
}

// Holds reports whether s has a forgotten secret in it.
func (f *Forgotten) Holds(s string) bool { return len(f.find(s)) > 0 }

// Text returns s with each forgotten secret replaced by "[redacted:forgotten]".
func (f *Forgotten) Text(s string) string {
	f.Hide(&s)
	return s
}

// Hide is [Forgotten.Text] for every string that value points to, so that a field
// which is added later is covered too. It returns what it took out. Strings of a
// named type are left, and so are projects' keys: they are not what anybody said.
func (f *Forgotten) Hide(value any) (hidden []string) {
	if f == nil {
		return nil
	}
	EachString(value, func(field string, v reflect.Value) {
		s, plain := v.Addr().Interface().(*string)
		if !plain || field == "Project" || field == "Identity" {
			return
		}
		var out strings.Builder
		copied := 0
		for _, x := range f.find(*s) {
			out.WriteString((*s)[copied:x.start] + ForgottenMarker)
			hidden, copied = append(hidden, (*s)[x.start:x.end]), x.end
		}
		if copied > 0 {
			*s = out.String() + (*s)[copied:]
		}
	})
	return hidden
}
