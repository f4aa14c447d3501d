package spool_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/session"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func list(t *testing.T, home config.Home) []spool.Entry {
	t.Helper()
	entries, err := spool.List(home)
	check(t, err)
	return entries
}

func TestEntriesFromManyWritersComeBackWholeAndInOrder(t *testing.T) {
	home := config.Home(t.TempDir())
	entry := func(i int) spool.Entry {
		return spool.Entry{
			Time: time.Unix(int64(i), 7).UTC(), Moment: session.TurnEnded, Session: session.Key{Agent: "codex", ID: "s1"},
			Transcript: "/a b/c&d=é\n.jsonl", Dir: `C:\w;x`, Branch: "fix/100%", Head: "abc1234", Lags: i%2 == 0, NamesModel: i%3 == 0,
		}
	}
	const writers = 32
	var writing sync.WaitGroup
	for i := range writers {
		writing.Go(func() { check(t, spool.Add(home, entry(i))) })
	}
	writing.Wait()
	entries := list(t, home)
	for i, got := range entries {
		if got.Name = ""; got != entry(i) {
			t.Errorf("entry %d is %+v", i, got)
		}
	}
	check(t, spool.Remove(home, entries[1:]))
	check(t, spool.Remove(home, entries[1:]))
	if left := list(t, home); len(entries) != writers || len(left) != 1 {
		t.Errorf("got %d entries, and %d left", len(entries), len(left))
	}
}

func TestWhatACrashLeavesDoesNotBlockTheSpool(t *testing.T) {
	home := config.Home(t.TempDir())
	check(t, os.Mkdir(home.Spool(), 0o700))
	check(t, os.WriteFile(filepath.Join(home.Spool(), "1-1.entry"), nil, 0o600))
	check(t, os.WriteFile(filepath.Join(home.Spool(), "2-1.entry.x.tmp"), []byte("agent=co"), 0o600))
	check(t, os.Mkdir(filepath.Join(home.Spool(), "3-1.entry"), 0o700))
	older := "agent=codex&moment=turn&session=s1&time=2026-01-05T10%3A00%3A00Z"
	check(t, os.WriteFile(filepath.Join(home.Spool(), "4-1.entry"), []byte(older), 0o600))
	damaged, err := spool.Damaged(home)
	if got := list(t, home); len(got) != 1 || got[0].Session.ID != "s1" || len(damaged) != 2 || err != nil {
		t.Errorf("got %+v, and as damaged %q (%v)", got, damaged, err)
	}
}

func TestAnUnfinishedFileGoesOnceItsHookCannotBeRunning(t *testing.T) {
	home := config.Home(t.TempDir())
	check(t, os.Mkdir(home.Spool(), 0o700))
	for name, age := range map[string]time.Duration{"1-1.entry": time.Hour, "2-1.entry.x.tmp": time.Hour, "3-1.entry.x.tmp": 0} {
		path := filepath.Join(home.Spool(), name)
		check(t, os.WriteFile(path, nil, 0o600))
		check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	}
	check(t, spool.Remove(home, nil))
	if left, err := os.ReadDir(home.Spool()); err != nil || len(left) != 2 || left[0].Name() != "1-1.entry" || left[1].Name() != "3-1.entry.x.tmp" {
		t.Errorf("left: %v (%v)", left, err)
	}
}

func TestAnEntryThatIsCutOrAlteredAnywhereIsDamaged(t *testing.T) {
	home := config.Home(t.TempDir())
	check(t, spool.Add(home, spool.Entry{Time: time.Now(), Session: session.Key{Agent: "codex", ID: "s1"}, Transcript: "/work/s1.jsonl"}))
	path := filepath.Join(home.Spool(), list(t, home)[0].Name)
	whole, err := os.ReadFile(path)
	check(t, err)
	for i := len("sum="); i < len(whole); i++ {
		for _, data := range []string{string(whole[:i]), string(whole[:i]) + "~" + string(whole[i+1:])} {
			check(t, os.WriteFile(path, []byte(data), 0o600))
			if damaged, _ := spool.Damaged(home); len(damaged) != 1 || len(list(t, home)) != 0 {
				t.Errorf("%q passes for an entry", data)
			}
		}
	}
}

func TestSecretsNeverReachTheSpool(t *testing.T) {
	home, token := config.Home(t.TempDir()), "ghp_"+strings.Repeat("a1B2", 9)
	check(t, spool.Add(home, spool.Entry{Time: time.Now(), Session: session.Key{ID: token}, Transcript: token, Dir: token, Branch: token, Head: token}))
	data, err := os.ReadFile(filepath.Join(home.Spool(), list(t, home)[0].Name))
	if check(t, err); strings.Contains(string(data), "a1B2") {
		t.Errorf("the entry is %s", data)
	}
}
