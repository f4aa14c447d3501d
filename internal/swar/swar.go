// Package swar tests eight bytes of a text at once, within one register. It is for
// the few loops that every byte of an import passes through. Start with [At].
package swar

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// Width is how many bytes a [Group] has.
const Width = 8

const (
	ones = 0x0101010101010101
	high = 0x80 * ones
	low  = 0x7f * ones
)

// Group is eight bytes, the first lowest.
type Group uint64

// Marks picks some bytes of a group. They combine with |, & and &^, and 0 picks none.
type Marks uint64

// At returns the group at an offset. Eight bytes must be left there.
func At(text string, offset int) Group {
	return Group(binary.LittleEndian.Uint64([]byte(text[offset : offset+Width])))
}

// Equal marks the bytes that are c.
func (g Group) Equal(c byte) Marks { return (g ^ Group(c)*ones).Below(1) }

// Below marks the bytes that are less than c, which is at most 0x80.
func (g Group) Below(c byte) Marks { return Marks(^(g&low + Group(0x80-c)*ones | g) & high) }

// NotASCII marks the bytes from 0x80 up.
func (g Group) NotASCII() Marks { return Marks(g & high) }

// First returns the offset of the first marked byte.
func (m Marks) First() int { return bits.TrailingZeros64(uint64(m)) / 8 }

// ASCII returns how many bytes at the start of text are ASCII.
func ASCII(text string) int {
	i := 0
	for i+Width <= len(text) && At(text, i).NotASCII() == 0 {
		i += Width
	}
	for i < len(text) && text[i] < 0x80 {
		i++
	}
	return i
}

// Verbatim returns how many bytes at the start of text stand for themselves in a string of JSON.
func Verbatim(text string) int {
	i := 0
	for ; i+Width <= len(text); i += Width {
		// A borrow may mark bytes after the first, which costs half as much as marking just the right ones.
		// Flipping one bit puts the quote next to the control characters.
		g := At(text, i)
		if special := Marks((((g ^ 2*ones) - '!'*ones) | ((g ^ '\\'*ones) - ones)) &^ g & high); special != 0 {
			return i + special.First()
		}
	}
	for i < len(text) && text[i] != '"' && text[i] != '\\' && text[i] >= ' ' {
		i++
	}
	return i
}

// IndexFold is like [strings.Index] for a word of small ASCII letters, in any case.
func IndexFold(text, word string) int {
	const small = 0x20 * ones
	last, i := len(word)-1, 0
	for ; i+last+Width <= len(text); i += Width {
		differ := (At(text, i) | small ^ Group(word[0])*ones) | (At(text, i+last) | small ^ Group(word[last])*ones)
		for ends := differ.Below(1); ends != 0; ends &= ends - 1 {
			if at := i + ends.First(); strings.EqualFold(text[at:at+len(word)], word) {
				return at
			}
		}
	}
	for ; i+last < len(text); i++ {
		if text[i]|0x20 == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return i
		}
	}
	return -1
}
