//go:build unix && slow

package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

// systemBlock returns what baton has put in a request's system prompt.
func systemBlock(t *testing.T, request rig.Request) text {
	t.Helper()
	var system strings.Builder
	for _, part := range gjson.Get(request.Body, "system").Array() {
		system.WriteString(part.Get("text").Str + part.Str)
	}
	blocks := blocksIn(t, rig.Request{Text: system.String()})
	if len(blocks) != 1 {
		t.Fatalf("the system prompt has %d blocks, want 1: %v", len(blocks), blocks)
	}
	t.Log(blocks[0].s)
	return blocks[0]
}

func TestARealGatewayHandsEachConversationOverToItselfAlone(t *testing.T) {
	alex, mira, tomas := rig.Person{ID: 1001, Name: "Alex"}, rig.Person{ID: 1002, Name: "Mira"}, rig.Person{ID: 1003, Name: "Tomas"}
	club := rig.Group{ID: -1005550001, Title: "Trail Club"}
	for _, version := range []string{rig.OpenClawFiles, rig.OpenClawSQLite} {
		t.Run(version, func(t *testing.T) {
			w := connected(t)
			gateway := w.OpenClaw(version, alex, "per-channel-peer")
			w.Run("baton", "init", "--yes")
			repo := w.Repo
			w.Repo = gateway.Workspace
			w.Claude().Run("Write down the rota for the greenhouse.", rig.Write(filepath.Join(w.Repo, "rota.md"), "Monday\n"), rig.Say("I wrote the rota."))
			w.Repo = repo
			gateway.Start()
			sent := func(turn rig.Turn) text { return text{t, turn.LastRequest().Body} }

			own := gateway.Direct(alex, "My locker is number 4417.", rig.Say("Locker noted"))
			systemBlock(t, own.FirstRequest()).has("claude-code", "rota for the greenhouse")
			sent(gateway.Direct(mira, "I am allergic to walnuts.", rig.Say("Allergy noted"))).lacks("4417", "greenhouse")
			sent(gateway.InGroup(club, tomas, "We will meet at the north car park.", rig.Say("Meeting noted"))).lacks("4417", "walnuts", "greenhouse")

			gateway.Reset(club.Key())
			fresh := gateway.InGroup(club, mira, "Where do we meet?", rig.Say("In the north"))
			systemBlock(t, fresh.FirstRequest()).has("Tomas: “We will meet at the north car park.” → “Meeting noted”").lacks("Where do we meet")
			later := gateway.InGroup(club, alex, "Look it up.",
				rig.Shell(`baton search locker; baton search allergic; baton search north car park; baton export --all`), rig.Say("Looked it up"))
			systemBlock(t, later.FirstRequest()).has("north car park")
			sent(later).has("in Trail Club", "is for the owner").lacks("4417", "walnuts", "greenhouse")

			gateway.Reset(mira.Key())
			again := gateway.Direct(mira, "What should I cook?", rig.Say("Some soup"))
			systemBlock(t, again.FirstRequest()).has("Mira: “I am allergic to walnuts.”")
			sent(again).lacks("4417", "north car park")
			sent(gateway.Direct(tomas, "What do you know?", rig.Say("Nothing yet"))).lacks("<baton>", "4417", "walnuts")

			w.Await("the hooks to bring the last turn", func() bool { return strings.Contains(w.Run("baton", "log", "--all"), "Nothing yet") })
			text{t, w.Run("baton", "handoff", "--conversation", alex.Key())}.has("(the owner): “My locker is number 4417.”")
			captured(t, w.Run("baton", "export", "--all")).lacks("Earlier in")
			text{t, w.Try("baton", "doctor").Stdout}.has("openclaw: capture works")
		})
	}
}
