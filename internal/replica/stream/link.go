// Package stream is sync's format: each device's chain of signed [Link] values,
// the [Parcel] that carries them, and the [Roster] of devices that follows from
// them. It knows no store, transport or cipher. docs/sync.md describes the bytes,
// which every later version must go on reading.
package stream

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Key is a device's public signing key in hex, and so its identity.
type Key string

// KeyOf returns the key of whoever holds a private one.
func KeyOf(private ed25519.PrivateKey) Key {
	return Key(hex.EncodeToString(private[ed25519.SeedSize:]))
}

// Short returns enough of a key to name it to a person.
func (k Key) Short() string { return string(k[:min(8, len(k))]) }

// Signed reports whether the key's holder has signed text.
func (k Key) Signed(text, signature []byte) bool {
	public, err := hex.DecodeString(string(k))
	return err == nil && len(public) == ed25519.PublicKeySize && k == Key(strings.ToLower(string(k))) && ed25519.Verify(public, text, signature)
}

// New names a new stream of a device. A device starts another only when it finds that its home has been copied.
func New(k Key) string { return string(k) + "." + rand.Text()[:10] }

// Author returns the device that writes a stream.
func Author(stream string) Key {
	key, _, _ := strings.Cut(stream, ".")
	return Key(key)
}

// Link is one step of a stream: some records of one kind and project.
type Link struct {
	Stream string `json:"stream"`
	// Number counts from 1, and Prev is the hash of the link before.
	Number  int64  `json:"number"`
	Prev    string `json:"prev"`
	Kind    string `json:"kind"`
	Project string `json:"project"`
	// Sums stand for the payloads, so that one can be erased and leave the signature valid.
	Sums      []string `json:"sums"`
	Signature []byte   `json:"signature"`
	// Payloads is nil if they are withheld. One that is erased is empty.
	Payloads []string `json:"-"`
}

// Sum returns the hash of a payload or a file.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (l Link) fields() []string {
	return append([]string{"baton link 1", l.Stream, fmt.Sprint(l.Number), l.Prev, l.Kind, l.Project}, l.Sums...)
}

func (l Link) signedText() []byte { return []byte(strings.Join(l.fields(), "\n")) }

// Hash identifies the link, and through Prev all that came before it.
func (l Link) Hash() string { return Sum(l.signedText()) }

// Sign completes a link that has its payloads.
func (l *Link) Sign(private ed25519.PrivateKey) {
	for _, payload := range l.Payloads {
		l.Sums = append(l.Sums, Sum([]byte(payload)))
	}
	l.Signature = ed25519.Sign(private, l.signedText())
}

// Verify checks that the link and its payloads are as their device wrote them.
func (l Link) Verify() error {
	const longestField = 128
	if l.Number < 1 || (l.Number == 1) != (l.Prev == "") || l.Payloads != nil && len(l.Payloads) != len(l.Sums) ||
		slices.ContainsFunc(l.fields(), func(field string) bool { return len(field) > longestField || strings.Contains(field, "\n") }) {
		return errors.New("it is malformed")
	}
	if !Author(l.Stream).Signed(l.signedText(), l.Signature) {
		return errors.New("its signature is wrong")
	}
	for i, payload := range l.Payloads {
		if payload != "" && Sum([]byte(payload)) != l.Sums[i] {
			return errors.New("one of its records was altered")
		}
	}
	return nil
}

// Record is the content of a payload.
type Record[T any] struct {
	// Salt keeps anyone from finding an erased payload by trying texts against its sum.
	Salt    string `json:"salt"`
	Subject string `json:"subject"`
	// Rank is above that of every record of the subject that its writer had.
	Rank int64 `json:"rank"`
	// Seen holds the sums of those records, where two may have to be merged.
	Seen  []string `json:"seen,omitempty"`
	Value T        `json:"value"`
}

// Payload salts and encodes a record.
func (r Record[T]) Payload() string {
	r.Salt = rand.Text()
	data, _ := json.Marshal(r) // our own types always encode
	return string(data)
}
