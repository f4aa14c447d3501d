package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// journal lets a prompt hook know, without opening the store, that nothing has
// happened elsewhere. There is one per worktree, and hooks append a line each:
//
//	SESSION prompt TRANSCRIPT   a turn began
//	SESSION turn                it ended, or with "end" the session did
//	SESSION told UPTO AT        at AT, the session knew of all work up to UPTO
//
// It is only a hint. If it is lost, the next prompt asks the store.
type journal struct {
	path, self string
}

const (
	journalRead = 16 << 10
	journalMost = 1 << 20
)

func journalOf(home config.Home, p project.Project, key session.Key) journal {
	return journal{path: filepath.Join(home.Activity(), session.Hash(p.Root)), self: session.Hash(key.Agent, key.ID)}
}

func (j journal) active(moment session.Moment, transcript string) {
	if moment != session.Prompted || strings.Contains(transcript, "\n") {
		transcript = ""
	}
	_ = safefile.Append(j.path, j.self+" "+string(moment)+" "+redact.Text(transcript)+"\n")
}

func (j journal) told(upTo, now time.Time) {
	if info, err := os.Stat(j.path); err == nil && info.Size() > journalMost {
		_ = os.Remove(j.path)
	}
	_ = safefile.Append(j.path, fmt.Sprintf("%s told %s %d\n", j.self, upTo.UTC().Format(time.RFC3339Nano), now.UnixNano()))
}

// hearing is what a session has been told.
type hearing struct {
	// known is false if the journal does not say.
	known bool
	told  time.Time
	// othersActive is set if another session has done anything since.
	othersActive bool
}

func (j journal) read() hearing {
	var h hearing
	var toldAt int64
	seen := map[string]bool{}
	for _, line := range slices.Backward(j.tail()) {
		who, rest, _ := strings.Cut(line, " ")
		what, rest, _ := strings.Cut(rest, " ")
		switch {
		case who == j.self && what == "told" && !h.known:
			upTo, at, _ := strings.Cut(rest, " ")
			h.told, _ = time.Parse(time.RFC3339Nano, upTo)
			toldAt, _ = strconv.ParseInt(at, 10, 64)
			h.known = true
		case who == j.self, what == "told", seen[who]:
		case !h.known:
			h.othersActive = true
		default:
			// A turn that began before, and has not ended, shows only in its transcript.
			seen[who] = true
			if what == string(session.Prompted) {
				info, err := os.Stat(rest)
				h.othersActive = h.othersActive || err == nil && info.ModTime().UnixNano() > toldAt
			}
		}
	}
	return h
}

// tail returns the last whole lines.
func (j journal) tail() []string {
	file, err := os.Open(j.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	start := max(0, info.Size()-journalRead)
	data := make([]byte, info.Size()-start)
	n, _ := file.ReadAt(data, start)
	lines := strings.Split(string(data[:n]), "\n")
	if start > 0 {
		lines = lines[1:]
	}
	return lines[:max(0, len(lines)-1)]
}
