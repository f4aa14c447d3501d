package embed

import (
	"encoding/binary"
	"math"
	"slices"
)

// Sound reports whether data is packed vectors of some length, each of an event from one number to another.
func Sound(data []byte, dimensions, from, to int) bool {
	if dimensions < 0 || len(data)%(headerBytes+dimensions) != 0 {
		return false
	}
	for packed := range slices.Chunk(data, headerBytes+dimensions) {
		seq, scale := int(binary.LittleEndian.Uint32(packed)), float64(math.Float32frombits(binary.LittleEndian.Uint32(packed[4:])))
		var squares float64
		for _, b := range packed[headerBytes:] {
			squares += float64(int8(b)) * float64(int8(b))
		}
		// Rounding moves the length from one by far less than this. A model may also give all zeros.
		const tolerance = 0.1
		length := scale * math.Sqrt(squares)
		if near := math.Abs(length-1) < tolerance || length == 0 && scale > 0; !near || seq < from || seq > to {
			return false
		}
		from = seq
	}
	return true
}
