package project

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
		if len(commits) != 2 || commits[1].Hash != "h" || len(commits[1].Changes) != 1 || commits[1].Changes[0] != (Change{file, "new"}) ||
			commits[1].Subject+"\x1f"+commits[1].Body != subject+"\x1f"+body {
			t.Errorf("got %#v", commits)
		}
	})
}

func TestASquashIsKnownByTheSubjectsThatItQuotes(t *testing.T) {
	for _, c := range []struct {
		squash Commit
		want   bool
	}{
		{Commit{Subject: "Cap the kiln (#12)"}, true},
		{Commit{Subject: "Cap the kiln (#12) (#15)"}, true},
		{Commit{Subject: "Kiln", Body: "* Fire it\n\n* Cap the kiln\n"}, true},
		{Commit{Subject: "Squashed commit of the following:", Body: "commit 1a2b\n\n    Cap the kiln\n"}, true},
		{Commit{Subject: "Cap the kiln"}, false},
		{Commit{Subject: "Cap the kiln again (#12)"}, false},
		{Commit{Subject: "Plan", Body: "Cap the kiln once the glaze is done.\n"}, false},
	} {
		if got := c.squash.Quotes(Commit{Subject: "Cap the kiln"}); got != c.want {
			t.Errorf("%q, %q: got %v", c.squash.Subject, c.squash.Body, got)
		}
	}
}
