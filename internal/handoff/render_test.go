package handoff

import (
	"testing"
	"time"
)

func TestAgesReadAsPeopleSayThem(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)
	for age, want := range map[time.Duration]string{
		-time.Hour:       "on 2026-03-09 at 13:00 UTC",
		-time.Second:     "moments ago",
		90 * time.Second: "1 minute ago",
		47 * time.Hour:   "47 hours ago",
		80 * time.Hour:   "3 days ago",
	} {
		if got := Age(now.Add(-age), now); got != want {
			t.Errorf("%v reads %q, want %q", age, got, want)
		}
	}
}

func TestTheFilesLineGivesEachFolderOnceAndCountsTheRest(t *testing.T) {
	t.Parallel()
	files := []string{"a/1", "top", "a/2", "a/3", "b/1", "b/2", "c/1", "d/1", "e/1", "f/1"}
	if got, want := filesLine(files), "Files: a/{1, 2, 3}, top, b/1, b/2, c/1, d/1, and 2 more\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
