package stream

import (
	"bytes"
	"testing"
)

// FuzzParcel takes its input as a parcel, and as a parcel's lines. One that is read must be passed on unchanged.
func FuzzParcel(f *testing.F) {
	seed := Parcel{From: "ab", Have: &Have{Tips: []Tip{{"ab.c", 1, "h"}}}, Links: []Link{
		{Stream: "ab.c", Number: 1, Sums: []string{"1", "2"}, Payloads: []string{`{"a":1}`, ""}}, {Stream: "ab.c", Number: 2, Sums: []string{"3"}},
	}}.Encode()
	lines, _ := decompressor().DecodeAll(seed, nil)
	f.Add(seed)
	f.Add(lines)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, data := range [][]byte{data, compressor().EncodeAll(data, nil)} {
			p, err := Decode(data)
			if err != nil {
				continue
			}
			if again, err := Decode(p.Encode()); err != nil || !bytes.Equal(again.Encode(), p.Encode()) {
				t.Errorf("%+v became %+v, %v", p, again, err)
			}
			for _, l := range p.Links {
				if l.Payloads != nil && len(l.Payloads) != len(l.Sums) {
					t.Errorf("ill-formed: %+v", l)
				}
			}
		}
	})
}
