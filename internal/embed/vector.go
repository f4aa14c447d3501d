package embed

import (
	"encoding/binary"
	"math"
	"slices"
)

// Vector is an embedding, of length one.
type Vector []float32

func (v Vector) normalise() {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	for i := range v {
		v[i] = float32(float64(v[i]) / max(math.Sqrt(sum), 1e-12))
	}
}

// A packed vector is its event's number and a scale, each four bytes, then one signed byte a dimension.
const headerBytes = 8

// Pack appends the vector of an event to data.
func Pack(data []byte, seq int, v Vector) []byte {
	var largest float32 = 1e-12
	for _, x := range v {
		largest = max(largest, x, -x)
	}
	data = binary.LittleEndian.AppendUint32(data, uint32(seq))
	data = binary.LittleEndian.AppendUint32(data, math.Float32bits(largest/math.MaxInt8))
	for _, x := range v {
		data = append(data, byte(int8(math.Round(float64(x/largest*math.MaxInt8)))))
	}
	return data
}

// Compare calls visit with the cosine between v and each packed vector, which must be of its length.
func (v Vector) Compare(data []byte, visit func(seq int, cosine float32)) {
	for ; len(data) >= headerBytes+len(v); data = data[headerBytes+len(v):] {
		var sum float32
		for i, b := range data[headerBytes : headerBytes+len(v)] {
			sum += v[i] * float32(int8(b))
		}
		visit(int(binary.LittleEndian.Uint32(data)), sum*math.Float32frombits(binary.LittleEndian.Uint32(data[4:])))
	}
}

// Without returns packed vectors of some length, less those of some events.
func Without(data []byte, dimensions int, seqs map[int]bool) []byte {
	kept := []byte{}
	for packed := range slices.Chunk(data, headerBytes+dimensions) {
		if len(packed) > headerBytes && !seqs[int(binary.LittleEndian.Uint32(packed))] {
			kept = append(kept, packed...)
		}
	}
	return kept
}
