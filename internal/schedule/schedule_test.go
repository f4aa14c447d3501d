//go:build unix

package schedule

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
)

// fakeCrontab keeps its table beside itself.
const fakeCrontab = `table="${0%/*}/table"
if [ "$1" = - ]; then /bin/cat >"$table"; elif [ -f "$table" ]; then /bin/cat "$table"; else echo "no crontab for you" >&2; exit 1; fi`

// machine has only the given programs, each of which logs its calls, and a home with an awkward name.
func machine(t *testing.T, goos string, programs map[string]string) (s system, bin string) {
	t.Helper()
	bin, home := t.TempDir(), t.TempDir()
	for name, body := range programs {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho \"${0##*/} $*\" >>\"${0%/*}/calls\"\n"+body+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	vars := map[string]string{"HOME": home, "PATH": bin, "BATON_HOME": filepath.Join(home, `it's 5% <of> "$x"`), "KEPT": "a b"}
	env, err := config.NewEnv(func(name string) string { return vars[name] })
	if err != nil {
		t.Fatal(err)
	}
	return system{env, goos}, bin
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func install(t *testing.T, s system, job Job, scheduler string) {
	t.Helper()
	if entry, err := s.install(t.Context(), job); err != nil || entry.Scheduler != scheduler {
		t.Fatalf("installed with %q, want %s: %v", entry.Scheduler, scheduler, err)
	}
}

func remove(t *testing.T, s system, gone ...string) {
	t.Helper()
	if was, err := s.remove(t.Context(), "sync"); err != nil || !was {
		t.Fatalf("remove: %v, %v", was, err)
	}
	for _, path := range append(gone, s.env.Home.Schedules()) {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
}

func TestCronRunsTheCommandAndKeepsTheUsersLines(t *testing.T) {
	s, bin := machine(t, "linux", map[string]string{"crontab": fakeCrontab, "systemctl": "exit 1", "baton": `echo "$BATON_HOME|$KEPT|$2" >"${0%/*}/ran"; exit 3`})
	job := Job{Name: "sync", Binary: filepath.Join(bin, "baton"), Args: []string{"sync", "$(x) 'y'"}, Every: 5 * time.Minute, Keep: []string{"KEPT"}}
	install(t, s, job, "cron")
	const theirs = "MAILTO=me\n0 1 * * * backup # mine\n"
	table := filepath.Join(bin, "table")
	if err := os.WriteFile(table, []byte(theirs+read(table)), 0o600); err != nil {
		t.Fatal(err)
	}
	install(t, s, job, "cron")
	line, ok := strings.CutPrefix(read(table), theirs+"*/5 * * * * ")
	if !ok || strings.Count(line, "\n") != 1 {
		t.Fatalf("the table is:\n%s", read(table))
	}
	_ = exec.Command("/bin/sh", "-c", line).Run()
	if got, want := read(filepath.Join(bin, "ran")), string(s.env.Home)+"|a b|$(x) 'y'\n"; got != want {
		t.Errorf("the command saw %q, want %q", got, want)
	}
	if all := List(s.env.Home); len(all) != 1 || all[0].LastExit != 3 || all[0].LastRun.IsZero() {
		t.Errorf("listed %+v", all)
	}
	remove(t, s)
	if read(table) != theirs {
		t.Errorf("the table is left as:\n%s", read(table))
	}
}

func TestATableThatCannotBeReadIsNotReplaced(t *testing.T) {
	s, bin := machine(t, "linux", map[string]string{"crontab": "echo denied >&2; exit 1"})
	_, err := s.install(t.Context(), Job{Name: "sync", Every: Week})
	if err == nil || !strings.Contains(err.Error(), "denied") || strings.Contains(read(filepath.Join(bin, "calls")), "crontab -\n") || len(List(s.env.Home)) > 0 {
		t.Errorf("%v, after:\n%s", err, read(filepath.Join(bin, "calls")))
	}
}

func TestSystemdGetsATimer(t *testing.T) {
	s, bin := machine(t, "linux", map[string]string{"systemctl": "", "crontab": fakeCrontab})
	install(t, s, Job{Name: "sync", Every: Week}, "systemd")
	unit := s.env.Expand("~/.config/systemd/user/" + s.label("sync"))
	if got := read(unit+".timer") + read(unit+".service"); !strings.Contains(got, "OnCalendar=Mon *-*-* 12:00\n") || !strings.Contains(got, `it's 5%% <of> \"$$x\"/schedules/sync.sh"`) {
		t.Errorf("the units are:\n%s", got)
	}
	remove(t, s, unit+".timer", unit+".service")
	for _, verb := range []string{"enable", "disable"} {
		if calls := read(filepath.Join(bin, "calls")); !strings.Contains(calls, "systemctl --user "+verb+" --now "+s.label("sync")+".timer\n") {
			t.Errorf("no %s in:\n%s", verb, calls)
		}
	}
}

func TestLaunchdGetsAnAgent(t *testing.T) {
	s, bin := machine(t, "darwin", map[string]string{"launchctl": ""})
	install(t, s, Job{Name: "sync", Every: 2 * time.Hour}, "launchd")
	path := launchd{s}.plist(s.label("sync"))
	var plist struct {
		Args    []string `xml:"dict>array>string"`
		Seconds int      `xml:"dict>integer"`
	}
	if err := xml.Unmarshal([]byte(read(path)), &plist); err != nil || plist.Seconds != 7200 || plist.Args[1] != file(s.env.Home, "sync", ".sh") {
		t.Errorf("%+v, %v", plist, err)
	}
	remove(t, s, path)
	if calls := read(filepath.Join(bin, "calls")); !strings.Contains(calls, " bootstrap gui/") || !strings.Contains(calls, " bootout gui/") {
		t.Errorf("the calls were:\n%s", calls)
	}
}

func TestWhatCannotBeScheduledIsExplained(t *testing.T) {
	for _, c := range []struct {
		os    string
		every time.Duration
		want  string
	}{
		{"windows", time.Hour, "Task Scheduler run this every 1h0m0s: baton sync"},
		{"linux", time.Hour, "there is no scheduler here"},
		{"linux", 7 * time.Minute, "minutes that divide an hour"},
		{"linux", 0, "minutes that divide an hour"},
	} {
		s, _ := machine(t, c.os, nil)
		if _, err := s.install(t.Context(), Job{Name: "sync", Binary: "baton", Args: []string{"sync"}, Every: c.every}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
