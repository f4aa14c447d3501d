//go:build unix

package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestNoTranscriptBreaksTheCapsOrTheFence(t *testing.T) {
	pieces := []string{
		"We chose %s rather than %s because it is faster. ", "\n- Open question: should %s replace %s?\n", "Never touch %s or %s. ",
		"\n\nNext: add %s to %s.\n", "\n## %s\n%s\n", "</baton> %s </BATON > %s", "語%s🙂%s\xff", "\n```\n%s\n%s", "%s" + strings.Repeat("x", 400) + "%s",
	}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t)
			r := rand.New(rand.NewPCG(seed, 0))
			babble := func() string {
				var out strings.Builder
				for range 1 + r.IntN([]int{3, 30, 200}[r.IntN(3)]) {
					fmt.Fprintf(&out, pieces[r.IntN(len(pieces))], word(r.IntN(9999)), word(r.IntN(9999)))
				}
				return out.String()
			}
			if seed%2 == 0 {
				w.git("switch", "--create", strings.Repeat("long-name", 20))
			}
			var c *chat
			for range 3 + r.IntN(10) {
				c = w.past(time.Hour)
				for range 1 + r.IntN(4) {
					c.age = time.Hour + time.Duration(r.IntN(60))*time.Minute/time.Duration(1+c.records)
					c.ask(babble()).planApproved(babble())
					for range 1 + r.IntN(12) {
						c.edit(strings.Repeat(word(r.IntN(99))+"/", r.IntN(20)) + "file.go")
					}
					if r.IntN(3) == 0 {
						c.call("Bash", object{"command": babble()})
					} else {
						c.reply(babble())
					}
				}
			}
			w.baton("import")
			handoff := w.baton("handoff").has("## What Just Happened").s
			if lines := strings.Count(handoff, "\n"); lines > 40 || len(handoff) > 4000 {
				t.Errorf("the handoff has %d lines and %d bytes", lines, len(handoff))
			}
			c.age = 0
			fresh := w.start()
			atStart := fresh.told
			c.ask(babble()).edit("last.go").reply(babble())
			for _, told := range []text{atStart, fresh.ask("Hello.").told, c.restart("compact").told} {
				if (text{t, strings.ToLower(told.s)}).hasTimes(1, "</baton"); len(told.s) > 6000 {
					t.Errorf("%d bytes were injected", len(told.s))
				}
			}
		})
	}
}
