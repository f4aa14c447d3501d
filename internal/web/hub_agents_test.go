package web_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"ada","version":"1"}}}`

// connected returns the client as it is after a handshake.
func (c hubClient) connected() hubClient {
	c.hub.t.Helper()
	return c.with("Mcp-Session-Id", c.post("/mcp", initialize).is(http.StatusOK).header.Get("Mcp-Session-Id"))
}

func TestAnAgentWithNoBatonHandsOverUnderItsName(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	bot, ada := h.admit("bot", session.MayWrite, "git@example.com:team/shop.git").connected(), h.admit("ada", session.MayReview, shopName)

	bot.tool("checkpoint", `{"action":"start","text":"Cap the kiln","branch":"kiln"}`).has("Nothing is recorded.")
	bot.tool("checkpoint", `{"action":"decision","text":"Stop at 1200 degrees; the key is `+bot.token+`"}`).has("Recorded.")
	bot.tool("remember", `{"text":"Always fire on Fridays."}`).has("Proposed as")
	ada.tool("handoff", `{}`).has("for kiln", "bot", "Stop at 1200 degrees", "still open").lacks("Fridays", bot.token)
	bot.tool("checkpoint", `{"action":"close","text":"Capped it.","next":"Test the cap"}`).has("Recorded.")

	review := ada.get("/api/review")
	if author := review.field("proposals.0.author"); author != "bot" {
		t.Errorf("the proposal is by %q", author)
	}
	promotion := `{"id":"` + review.field("proposals.0.id") + `"}`
	bot.post("/api/promote", promotion).is(http.StatusForbidden)
	bot.post("/api/remember", `{"project":"shop","text":"Glaze twice."}`).has(`"status":"proposed"`, `"author":"bot"`)
	ada.post("/api/promote", promotion).has(`"author":"bot"`, `"reviewer":"ada"`)
	ada.post("/api/promote", strings.Replace(promotion, "}", `,"text":"Never fire but on Fridays."}`, 1)).has(`"author":"ada"`)

	bot.tool("checkpoint", `{"action":"start","text":"Test the cap","branch":"kiln"}`).has("Capped it.", "test the cap", "Fridays").lacks("still open", "Glaze twice")
	ref, _, _ := strings.Cut(bot.tool("search", `{"query":"1200 degrees"}`).body[len(session.Fence(""))-len("\n</baton>"):], "  ")
	bot.tool("show", `{"ref":"`+strings.TrimSpace(ref)+`"}`).has("note (bot)", "1200 degrees")
	for range 2 {
		bot.tool("checkpoint", `{"action":"wrong","text":"Stop at 1200 degrees"}`).lacks("error")
	}
	ada.tool("handoff", `{}`).lacks("1200 degrees")
	if strings.Contains(h.export(store.Everywhere())+h.log.String(), bot.token[len(team.TokenPrefix):]) {
		t.Error("a token was kept")
	}
}

func TestAProjectIsNamedByTheURLAHeaderOrAnArgument(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	bot := h.admit("bot", session.MayWrite, shopName, vaultName, "example.org/other/vault")
	bot.tool("handoff", `{}`).has("error: name the project", shopName, vaultName)
	bot.tool("handoff", `{"project":"vault"}`).has("error: name the project in full")
	bot.post("/mcp?project=https://example.com/team/shop.git", toolCall("checkpoint", `{"action":"decision","text":"Use clay."}`)).has("Recorded.")
	bot.with("Baton-Project", "shop").tool("handoff", `{"branch":"main"}`).has("Use clay.")
	bot.with("Baton-Project", "shop").tool("handoff", `{"project":"team/vault"}`).has("Nothing is recorded.")
	bot.tool("handoff", `{"project":"`+h.grantOf(session.MayRead, shopName).Project+`"}`).has("Use clay.")
}

func TestClientsThatShareATokenKeepTheirOwnSessions(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	bot := h.admit("bot", session.MayWrite, shopName)
	first, second := bot.connected(), bot.connected()
	first.tool("checkpoint", `{"action":"start","text":"Cap the kiln","branch":"kiln"}`)
	second.tool("checkpoint", `{"action":"start","text":"Oil the wheel","branch":"wheel"}`)
	first.tool("checkpoint", `{"action":"decision","text":"Stop at 1200 degrees."}`)
	first.tool("checkpoint", `{"action":"close","text":"Done."}`)
	bot.connected().tool("checkpoint", `{"action":"decision","text":"Use linseed oil."}`) // the second, after a lost connection
	second.tool("checkpoint", `{"action":"close","text":"Done."}`)

	bot.tool("handoff", `{"branch":"kiln"}`).has("Cap the kiln", "1200", "Done.").lacks("linseed", "still open")
	bot.tool("handoff", `{"branch":"wheel"}`).has("Oil the wheel", "linseed", "Done.").lacks("Stop at 1200", "still open")
}

func TestARetriedWriteIsStoredOnceOnWhicheverHub(t *testing.T) {
	t.Parallel()
	database := pgtest.Database(t)
	hubs := []*testHub{startHub(t, database), startHub(t, database)}
	bot := hubs[0].admit("bot", session.MayWrite, shopName)
	for _, write := range [][2]string{
		{"/mcp", toolCall("checkpoint", `{"action":"start","text":"Cap the kiln."}`)},
		{"/mcp", toolCall("checkpoint", `{"action":"decision","text":"Stop at 1200."}`)},
		{"/mcp", toolCall("checkpoint", `{"action":"question","text":"Which cone?","idempotency_key":"q1"}`)},
		{"/mcp", toolCall("remember", `{"text":"Always fire on Fridays."}`)},
		{"/mcp", toolCall("checkpoint", `{"action":"close","text":"Capped."}`)},
		{"/api/events", `{"session":"42","role":"user","text":"Load the kiln."}`},
	} {
		var tries sync.WaitGroup
		for i := range 4 {
			client := bot.at(hubs[i%2]).connected()
			tries.Go(func() { client.post(write[0], write[1]).lacks(`"isError":true`, `"error"`) })
		}
		tries.Wait()
	}
	for _, text := range []string{"Cap the kiln.", "Stop at 1200.", "Which cone?", "Capped.", "Load the kiln."} {
		if n := hubs[1].notes(text); n != 1 {
			t.Errorf("%q is there %d times", text, n)
		}
	}
	if n := bot.at(hubs[1]).get("/api/review").field("proposals.#"); n != "1" {
		t.Errorf("there are %s proposals", n)
	}
	if n := bot.get("/api/sessions").field("sessions.#"); n != "2" {
		t.Errorf("there are %s sessions", n)
	}
}

func TestAnIdempotencyKeyTellsEqualWritesApart(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	bot, other := h.admit("bot", session.MayWrite, shopName), h.admit("otherbot", session.MayWrite, shopName)
	for _, client := range []hubClient{bot.with("Idempotency-Key", "1"), bot.with("Idempotency-Key", "2"), bot.with("Idempotency-Key", "1"), other.with("Idempotency-Key", "1")} {
		client.tool("checkpoint", `{"action":"decision","text":"Fire again."}`).has("Recorded.")
		client.post("/api/events", `{"session":"42","role":"user","text":"Again."}`).is(http.StatusOK)
	}
	if notes, messages := h.notes("Fire again."), h.notes("Again."); notes != 3 || messages != 3 {
		t.Errorf("there are %d notes and %d messages, want 3 of each", notes, messages)
	}
	bot.with("Idempotency-Key", "1").tool("checkpoint", `{"action":"decision","text":"Let it cool."}`).has("error: ", "different request")
}

func TestPostedEventsAreStoredWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	bot := h.admit("bot", session.MayWrite, shopName)
	asked := `{"session":"42","role":"user","text":"Cap the kiln.","author":"ada","cwd":"/work/shop","branch":"kiln","time":"2199-01-01T00:00:00Z"}` + "\r\n"
	bot.post("/api/events", asked+"{\n").is(http.StatusBadRequest).has("line 2")
	bot.post("/api/events", asked+`{"session":"42","role":"oven","text":"Hot."}`).is(http.StatusBadRequest).has("line 2", "oven")
	bot.post("/api/events", say(strings.Repeat("4", 256), "user", "Go.")).is(http.StatusBadRequest).has("255 bytes")
	bot.post("/api/events", "").is(http.StatusBadRequest)
	bot.tool("handoff", `{}`).has("Nothing is recorded.")

	ref := bot.post("/api/events?open=true", "\ufeff"+asked).has(`"events":1`).field("sessions.0")
	bot.tool("handoff", `{}`).has("Cap the kiln.", "still open")
	bot.post("/api/events", `{"session":"42","role":"tool","tool":{"name":"edit","edited":["/work/shop/heat.go"]}}
{"session":"42","role":"assistant","text":"It stops at 1200 degrees."}`).has(`"events":3`)
	bot.post("/api/events?open=true", asked).has(`"events":0`) // a retry that comes late
	bot.tool("handoff", `{}`).has("1200 degrees", "Files: heat.go").lacks("still open")
	bot.tool("show", `{"ref":"`+ref+`"}`).has("user (bot)").lacks("(ada)", "2199-01-01")
	bot.tool("handoff", `{"why":"heat.go:3"}`).has("Cap the kiln.", "whole file")
}

func TestARetriedRulingChangesNothing(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	ada := h.admit("ada", session.MayReview, shopName)
	ref := ada.post("/api/events", say("42", "user", "Cap the kiln at a safe heat.")+say("42", "assistant", "It stops at 1200 degrees.")).field("sessions.0")
	proposal := func(text string) string {
		return `{"id":"` + ada.post("/api/remember", `{"project":"shop","propose":true,"text":"`+text+`"}`).field("id") + `"}`
	}
	for _, write := range [][2]string{
		{"/api/remember", `{"project":"shop","text":"Always fire on Fridays."}`},
		{"/api/promote", proposal("Glaze twice.")},
		{"/api/reject", proposal("Sell the wheel.")},
		{"/api/correct", `{"session":"` + ref + `","section":"Decisions Made","text":"Use cone six."}`},
		{"/api/approve", `{"session":"` + ref + `"}`},
	} {
		ada.post(write[0], write[1]).is(http.StatusOK)
		once := h.export(store.Everywhere())
		ada.post(write[0], write[1]).is(http.StatusOK)
		if twice := h.export(store.Everywhere()); twice != once {
			t.Errorf("a second %s made\n%s\nof\n%s", write[0], twice, once)
		}
	}
}
