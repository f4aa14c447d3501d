package replica

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// The file of arrivals lets a prompt hook know, with one stat, that nothing has come since its session was
// last told. A line has the time by this machine's clock, and a memory's id or a session's subject.

const mostArrivals = 200

func arrivalsFile(home config.Home) string { return filepath.Join(home.Sync(), "arrivals") }

func noteArrivals(home config.Home, subjects []string) error {
	if len(subjects) == 0 {
		return nil
	}
	old, err := safefile.Read(arrivalsFile(home))
	if err != nil {
		return err
	}
	lines, now := strings.Fields(string(old)), time.Now().UnixNano()
	for _, subject := range subjects[max(0, len(subjects)-mostArrivals):] {
		lines = append(lines, fmt.Sprint(now, ":", subject))
	}
	return safefile.Write(arrivalsFile(home), []byte(strings.Join(lines[max(0, len(lines)-mostArrivals):], "\n")+"\n"))
}

// ArrivedSince returns the subjects that other devices have brought or changed since a time.
func ArrivedSince(home config.Home, since time.Time) (subjects []string) {
	// A file's time may lag the clock by a tick.
	if info, err := os.Stat(arrivalsFile(home)); err != nil || info.ModTime().Add(2*time.Second).Before(since) {
		return nil
	}
	data, _ := os.ReadFile(arrivalsFile(home)) // it is only a hint
	for line := range strings.FieldsSeq(string(data)) {
		at, subject, _ := strings.Cut(line, ":")
		if nanos, _ := strconv.ParseInt(at, 10, 64); nanos > since.UnixNano() {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}
