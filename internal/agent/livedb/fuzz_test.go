package livedb

import (
	"bytes"
	"testing"
	"time"
)

// FuzzCursor checks that what is sound in any cursor is saved and read again unchanged.
func FuzzCursor(f *testing.F) {
	f.Add(cursor{since: time.Unix(9, 0), marks: map[uint64]mark{7: {stamp: 1, told: told{300, 2}, resume: []byte("r")}, 8: {skipped: 1}}}.bytes())
	f.Fuzz(func(t *testing.T, saved []byte) {
		sound := parseCursor(saved).bytes()
		if again := parseCursor(sound).bytes(); !bytes.Equal(again, sound) {
			t.Errorf("%x became %x", sound, again)
		}
		if quick := parseCursor(Since(sound, time.Unix(5, 0))); quick.since.Unix() != 5 || len(quick.marks) != len(parseCursor(saved).marks) {
			t.Errorf("Since gave %+v", quick)
		}
	})
}
