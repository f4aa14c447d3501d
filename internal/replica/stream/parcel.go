package stream

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// Version is that of the format.
	Version = 1
	// LargestParcel bounds a parcel's bytes, compressed or not.
	LargestParcel = 64 << 20
	// LargestGreeting bounds those from a device that is not paired, which has only a claim and its have to send.
	LargestGreeting = 256 << 10
)

// Parcel is the one message of the protocol.
type Parcel struct {
	Version int `json:"version"`
	From    Key `json:"from"`
	// Claim is set while the sender waits to be admitted.
	Claim *Claim `json:"claim,omitempty"`
	// Refusal says why the receiver gets nothing.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Have is what the sender holds. It ends the sender's turn, or with Last the exchange.
	Have *Have `json:"have,omitempty"`
	Last bool  `json:"last,omitempty"`
	// Readers says which devices a parcel in a folder was written for.
	Readers *Readers `json:"readers,omitempty"`
	Links   []Link   `json:"-"`
}

// Have lists the last links of the streams that a device or a folder holds.
type Have struct {
	Tips []Tip `json:"tips"`
}

// Tip is the last link of a stream, or of one branch if it has forked.
type Tip struct {
	Stream string `json:"stream"`
	Number int64  `json:"number"`
	Hash   string `json:"hash"`
}

// Readers are the devices that have one limit, together with those that have none.
type Readers struct {
	Limit Limit `json:"limit,omitempty"`
	Keys  []Key `json:"keys"`
}

// Refusal is the error of a device that is turned away.
type Refusal struct {
	Reason string `json:"reason"`
	// Final is set when trying again cannot help.
	Final bool `json:"final,omitempty"`
}

func (r *Refusal) Error() string { return r.Reason }

// linkLine is a link as a parcel has it. Unless it is withheld, a line for each payload follows.
type linkLine struct {
	Link
	Withheld bool `json:"withheld,omitempty"`
}

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(LargestParcel))
		return d
	})
)

// Encode returns a parcel's bytes: JSON Lines under zstd.
func (p Parcel) Encode() []byte {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	p.Version = Version
	_ = encoder.Encode(p) // our own types always encode
	for _, l := range p.Links {
		_ = encoder.Encode(linkLine{l, l.Payloads == nil})
		for _, payload := range l.Payloads {
			lines.WriteString(payload)
			lines.WriteByte('\n')
		}
	}
	return compressor().EncodeAll(lines.Bytes(), nil)
}

// ErrNewer is returned for a parcel in a later format.
var ErrNewer = errors.New("it was written by a newer baton; upgrade this one")

// Decode reads a parcel. It verifies nothing.
func Decode(data []byte) (Parcel, error) { return DecodeWithin(data, LargestParcel) }

// DecodeWithin is like [Decode], for a parcel that may unpack to no more than most bytes.
func DecodeWithin(data []byte, most int) (p Parcel, err error) {
	d := decompressor()
	if most < LargestParcel {
		if d, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(uint64(most))); err != nil {
			return p, err
		}
		defer d.Close()
	}
	plain, err := d.DecodeAll(data, nil)
	if err != nil {
		return p, fmt.Errorf("it is no parcel: %w", err)
	}
	rest := string(plain)
	next := func() (line string) {
		var whole bool
		if line, rest, whole = strings.Cut(rest, "\n"); !whole {
			err = errors.New("it ends early")
		}
		return line
	}
	if err := json.Unmarshal([]byte(next()), &p); p.Version > Version {
		return p, ErrNewer
	} else if err != nil {
		return p, fmt.Errorf("it is no parcel: %w", err)
	}
	for rest != "" && err == nil {
		var l linkLine
		if err := json.Unmarshal([]byte(next()), &l); err != nil {
			return p, fmt.Errorf("it is no parcel: %w", err)
		}
		for i := 0; i < len(l.Sums) && !l.Withheld; i++ {
			l.Payloads = append(l.Payloads, next())
		}
		p.Links = append(p.Links, l.Link)
	}
	return p, err
}
