package digest

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/session"
)

// turn is a prompt and all that followed it up to the next one.
type turn struct {
	// N counts the turns before it.
	N      int           `json:"n"`
	Place  session.Place `json:"place"`
	Head   string        `json:"head,omitempty"`
	Began  time.Time     `json:"began,omitzero"`
	Ended  time.Time     `json:"ended,omitzero"`
	Prompt said          `json:"prompt,omitzero"`
	Author string        `json:"author,omitempty"`
	// Signs counts, in a chat, the signs that the prompt will matter later.
	Signs int `json:"signs,omitempty"`
	// Cleared is set if a reset or a compaction then took the turns so far from the model.
	Cleared bool `json:"cleared,omitempty"`
	// Replies are those that no tool call followed, and Remark the last that one did.
	Replies []said `json:"replies,omitempty"`
	Remark  said   `json:"remark,omitzero"`
	// Answered is set while the last thing that the agent did was to reply.
	Answered    bool     `json:"answered,omitempty"`
	Interrupted bool     `json:"interrupted,omitempty"`
	Failure     said     `json:"failure,omitzero"`
	Recap       said     `json:"recap,omitzero"`
	Summary     said     `json:"summary,omitzero"`
	Plan        said     `json:"plan,omitzero"`
	Approved    bool     `json:"approved,omitempty"`
	Choices     []choice `json:"choices,omitempty"`
	Notes       []note   `json:"notes,omitempty"`
	Calls       int      `json:"calls,omitempty"`
	Steps       []step   `json:"steps,omitempty"`
	// Asked is the last question in a call, for an answer that does not repeat it.
	Asked string `json:"asked,omitempty"`
	// Old is set once the turn has been condensed, and Past if it then stands for many.
	Old  bool  `json:"old,omitempty"`
	Past *past `json:"past,omitempty"`
}

// choice is the user's answer in a dialog.
type choice struct {
	Question string `json:"question"`
	Answer   said   `json:"answer"`
}

func (t *turn) reply(e session.Event) {
	t.Failure, t.Recap, t.Interrupted = said{}, said{}, false
	if e.Interim || strings.HasSuffix(strings.TrimSpace(e.Text), ":") {
		t.Remark, t.Answered = saidIn(e, thinnedKept), false
		return
	}
	t.Answered = true
	if t.Replies = append(t.Replies, saidIn(e, replyKept)); len(t.Replies) > mostReplies {
		// The shortest of the earlier ones is the likeliest to be "Still waiting."
		shortest := slices.MinFunc(t.Replies[:mostReplies], func(a, b said) int { return len(a.Text) - len(b.Text) })
		t.Replies = slices.DeleteFunc(t.Replies, func(r said) bool { return r == shortest })
	}
}

func (t *turn) lastReply() said {
	if len(t.Replies) == 0 {
		return said{}
	}
	return t.Replies[len(t.Replies)-1]
}

func (t *turn) record(s step) {
	if n := len(t.Steps); n > 0 && s.Kind == edited && t.Steps[n-1].Kind == edited {
		t.Steps[n-1].Files = append(t.Steps[n-1].Files, s.Files...)
		return
	}
	if len(t.Steps) >= mostSteps {
		if i := slices.IndexFunc(t.Steps, func(s step) bool { return s.Kind == checked || s.Kind == errored }); i >= 0 {
			t.Steps = slices.Delete(t.Steps, i, i+1)
		}
	}
	t.Steps = append(t.Steps, s)
}

func (t *turn) lastStep(kind stepKind) *step {
	for i := len(t.Steps) - 1; i >= 0; i-- {
		if t.Steps[i].Kind == kind {
			return &t.Steps[i]
		}
	}
	return nil
}

func (t *turn) changed() bool { return t.lastStep(edited) != nil || t.lastStep(committed) != nil }
