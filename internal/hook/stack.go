package hook

// growStack makes room for SQLite's deep calls while the stack is short. Grown
// step by step beneath them, it is copied five times, which costs half a millisecond.
//
//go:noinline
func growStack(touch bool) (first byte) {
	if touch {
		var room [48 << 10]byte
		return firstOf(room[:])
	}
	return 0
}

//go:noinline
func firstOf(room []byte) byte { return room[0] }
