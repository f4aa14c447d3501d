package handoff

import (
	"strings"
	"testing"
)

// FuzzLog checks that nothing in a commit's message or in a file's name can pass for another commit.
func FuzzLog(f *testing.F) {
	f.Add("Cap the kiln", "* one\n* two\n", "a b c d e")
	f.Fuzz(func(t *testing.T, subject, body, file string) {
		if commitsIn(body); strings.Contains(subject+body+file, "\x00") {
			return // git has none
		}
		one := "h\x1fp\x1ft\x1f1\x1f2\x1f" + subject + "\x1f" + body + "\x00\n:100644 100644 old new M\x00" + file + "\x00"
		commits := commitsIn(one + one)
		if len(commits) != 2 || commits[1].hash != "h" || len(commits[1].changes) != 1 || commits[1].changes[0] != (change{file, "new"}) ||
			commits[1].subject+"\x1f"+commits[1].body != subject+"\x1f"+body {
			t.Errorf("got %#v", commits)
		}
	})
}
