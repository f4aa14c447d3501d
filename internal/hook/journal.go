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
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// journal lets a prompt hook know, without opening the store, that nothing has
// happened elsewhere. There is one per worktree, and hooks append a line each:
//
//	SESSION prompt TRANSCRIPT   a turn began
//	SESSION turn AT             it ended, or with "end" the session did
//	SESSION told UPTO AT        at AT, the session knew of all work up to UPTO
//
// It is only a hint. If it is lost, the next prompt asks the store.
type journal struct {
	path, self string
	home       config.Home
}

const (
	journalRead = 16 << 10
	journalMost = 1 << 20
)

func journalOf(home config.Home, p project.Project, key session.Key) journal {
	return journal{home: home, path: filepath.Join(home.Activity(), session.Hash(p.Root)), self: session.Hash(key.Agent, key.ID)}
}

func (j journal) active(moment session.Moment, transcript string) {
	detail := strconv.FormatInt(time.Now().UnixNano(), 10)
	if moment == session.Prompted {
		detail = redact.Text(strings.ReplaceAll(transcript, "\n", ""))
	}
	j.add(string(moment) + " " + detail)
}

func (j journal) told(upTo, now time.Time) {
	if info, err := os.Stat(j.path); err == nil && info.Size() > journalMost {
		_ = os.Remove(j.path)
	}
	j.add(fmt.Sprintf("told %s %d", upTo.UTC().Format(time.RFC3339Nano), now.UnixNano()))
}

func (j journal) add(line string) { _ = safefile.Append(j.path, j.self+" "+line+"\n") }

// hearing is what a session has been told.
type hearing struct {
	// known is false if the journal does not say.
	known bool
	told  time.Time
	// othersActive is set if another session has done anything since.
	othersActive bool
	// arrived names what other devices have sent since.
	arrived []string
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
			h.known, h.arrived = true, replica.ArrivedSince(j.home, time.Unix(0, toldAt))
		case who == j.self, what == "told", seen[who]:
		case !h.known:
			h.othersActive = true
		default:
			seen[who] = true
			h.othersActive = h.othersActive || lastActive(session.Moment(what), rest) > toldAt
		}
	}
	return h
}

// lastActive reads the last line of a session. A turn that has not ended shows only in its
// transcript, and one that has may have done so while the store was being read.
func lastActive(moment session.Moment, detail string) (nanos int64) {
	if moment != session.Prompted {
		nanos, _ = strconv.ParseInt(detail, 10, 64)
	} else if info, err := os.Stat(detail); err == nil {
		nanos = info.ModTime().UnixNano()
	}
	return nanos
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
