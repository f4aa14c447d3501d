package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/ingest"
)

// Bloat says what takes up a session, the largest cause first.
type Bloat []agent.Load

// scale adds up loads by their cause.
type scale map[agent.Load]int64

func (s scale) add(l agent.Load) {
	bytes := l.Bytes
	l.Bytes = 0
	s[l] += bytes
}

func (s scale) bloat() (b Bloat) {
	for cause, bytes := range s {
		if cause.Bytes = bytes; cause.Bytes > 0 {
			cause.Name = ingest.Clean(cause.Name)
			b = append(b, cause)
		}
	}
	slices.SortFunc(b, func(x, y agent.Load) int {
		return cmp.Or(cmp.Compare(y.Bytes, x.Bytes), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name))
	})
	return b
}

func (b Bloat) total() (bytes int64) {
	for _, l := range b {
		bytes += l.Bytes
	}
	return bytes
}

// without leaves a sender's name only where they are a main cause, and hides does not pick them.
func (b Bloat) without(hides func(id, name string) bool) Bloat {
	s, total := scale{}, b.total()
	for _, l := range b {
		if l.Kind == agent.SenderLoad && (4*l.Bytes < total || hides(l.Sender, l.Name)) {
			l.Name, l.Sender = "", ""
		}
		s.add(l)
	}
	return s.bloat()
}

// String gives the size and its main causes.
func (b Bloat) String() string { return Size(b.total()) + ", of which " + b.causes() }

func (b Bloat) causes() string {
	const most, leastShare = 4, 3
	var causes []string
	total := b.total()
	for _, l := range b[:min(most, len(b))] {
		if share := (200*l.Bytes/total + 1) / 2; share >= leastShare {
			causes = append(causes, fmt.Sprintf("%s %s (%d%%)", causeOf(l), Size(l.Bytes), share))
		}
	}
	return strings.Join(causes, ", ")
}

func causeOf(l agent.Load) string {
	name := display(l.Name)
	switch l.Kind {
	case agent.ToolLoad:
		return "the tool `" + cmp.Or(name, "unnamed") + "`"
	case agent.SenderLoad:
		if name == "" {
			return "people's messages"
		}
		return "messages from " + name
	case agent.AttachmentLoad:
		return "attachments of type " + name
	case agent.ReplyLoad:
		return "replies"
	case agent.SummaryLoad:
		return "compaction summaries"
	}
	return "other records"
}

func (b Bloat) advice() string {
	if len(b) > 0 {
		switch top := b[0]; top.Kind {
		case agent.ToolLoad:
			return "ask " + causeOf(top) + " for less at a time, or leave such work to a subagent, whose output stays out of the session."
		case agent.AttachmentLoad:
			return "attachments stay in the session for good; note what each shows, so that none has to be sent or opened again."
		case agent.ReplyLoad:
			return "shorter replies would let this session last longer."
		case agent.SummaryLoad:
			return "compacting adds to a transcript, so it cannot take the place of a fresh session."
		case agent.SenderLoad:
			return "the messages themselves filled it; long texts are better shared as files, and read in parts."
		}
	}
	return "the agent's own records filled it, so only a fresh session helps."
}

// Size writes bytes in the units of the thresholds. It rounds down, so a size is never shown at a threshold that it has not reached.
func Size(bytes int64) string {
	switch {
	case bytes < KB:
		return fmt.Sprint(bytes, " B")
	case bytes < KB*KB:
		return fmt.Sprint(bytes/KB, " KB")
	}
	return strconv.FormatFloat(float64(10*bytes/(KB*KB))/10, 'f', -1, 64) + " MB"
}
