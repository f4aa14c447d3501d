package hermes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// gist is what a message and its copy share. The copy may have a new time, and its tool output may be cut short.
func (m message) gist() string {
	if ids := gjson.Get(m.calls, "#.id").Array(); len(ids) > 0 {
		return m.role + " " + ids[0].Str
	}
	return m.role + " " + cmp.Or(m.callID, strings.TrimSpace(m.text)+m.calls)
}

// findCopies marks the messages that repeat earlier ones. A branch begins with its
// original's, and a compaction writes the first and the last few again around its
// summary. Where such a copy was taken back, the message itself is marked undone.
func findCopies(inherited, messages []message) []bool {
	type exactly struct {
		gist      string
		timestamp float64
	}
	var earlier []string
	for _, m := range inherited {
		if !m.undone && m.role != summaryRole {
			earlier = append(earlier, m.gist())
		}
	}
	gists := make([]string, len(messages))
	for i, m := range messages {
		gists[i] = m.gist()
	}
	copies, first, run := make([]bool, len(messages)), map[exactly]int{}, 0
	for i, m := range messages {
		if run == 0 && len(earlier) > 0 && mayBeginCopies(messages, i, gists[i] == earlier[0]) {
			run = copiedRun(earlier, gists[i:], messages[i:])
		}
		key := exactly{gists[i], m.timestamp}
		original, repeats := first[key]
		copies[i], run = repeats || run > 0, max(run-1, 0)
		switch {
		case m.undone && repeats:
			messages[original].undone = true
			delete(first, key)
		case !m.undone && !copies[i]:
			if first[key] = i; m.role != summaryRole {
				earlier = append(earlier, gists[i])
			}
		}
	}
	return copies
}

func mayBeginCopies(messages []message, i int, likeTheFirst bool) bool {
	const longestHead = 8
	if i == 0 || messages[i-1].session != messages[i].session || messages[i-1].role == summaryRole {
		return true
	}
	return likeTheFirst && slices.ContainsFunc(messages[i:min(i+longestHead, len(messages))], func(m message) bool { return m.role == summaryRole })
}

// copiedRun returns how many of the messages repeat earlier ones, in order. One
// alone may be a person saying the same again, unless it is just where a copy would be.
func copiedRun(earlier, gists []string, messages []message) (longest int) {
	const widestGap = 4
	for start := range earlier {
		n, at := 0, start
		for ; n < len(gists) && at < len(earlier); n++ {
			gap := slices.Index(earlier[at:min(at+widestGap, len(earlier))], gists[n])
			if gap < 0 {
				break
			}
			at += gap + 1
		}
		if n > 1 || at == len(earlier) || n < len(messages) && messages[n].role == summaryRole {
			longest = max(longest, n)
		}
	}
	return longest
}
