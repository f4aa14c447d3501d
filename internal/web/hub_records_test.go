package web_test

import (
	"net/http"
	"testing"

	"github.com/baton/baton/session"
)

func TestAReviewCoversOnlyTheSnapshotThatWasShown(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	bot, ada := h.admit("bot", session.MayWrite, shopName).connected(), h.admit("ada", session.MayReview, shopName)
	bot.tool("checkpoint", `{"action":"start","text":"Cap the kiln","branch":"kiln"}`)
	bot.tool("checkpoint", `{"action":"decision","text":"Stop at 1200 degrees."}`)
	id := ada.get("/api/sessions").field("sessions.0.session")
	approval := func() string {
		return `{"session":"` + id + `","version":"` + ada.get("/api/session?session="+id).field("version") + `"}`
	}

	shown := approval()
	bot.tool("checkpoint", `{"action":"decision","text":"Leave the door open."}`)
	ada.post("/api/approve", shown).is(http.StatusConflict).has("has changed since it was shown")
	ada.get("/api/session?session=" + id).lacks(`"reviewer"`)

	ada.post("/api/approve", approval()).is(http.StatusOK)
	ada.get("/api/session?session=" + id).has(`"reviewer":"ada"`)
}

func TestAHubRecordsTheHandoffsThatItServes(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	member := h.admit("bot", session.MayWrite, shopName)
	first, second := member.connected(), member.connected()
	first.tool("checkpoint", `{"action":"close","text":"Capped the kiln.","branch":"kiln"}`)
	second.tool("checkpoint", `{"action":"start","text":"Test the cap","branch":"kiln"}`).has("Capped the kiln.")
	second.tool("handoff", `{}`)
	// None of these is a handoff to that session.
	second.tool("handoff", `{"view":"wip"}`)
	member.connected().tool("handoff", `{}`)
	h.admit("ada", session.MayRead, shopName).tool("handoff", `{}`)

	id := member.get("/api/sessions").field(`sessions.#(objective%"*Test the cap*").session`)
	told := member.get("/api/told?session=" + id).is(http.StatusOK).has("Capped the kiln.").lacks("It is not an order")
	if occasions := told.field("injections.#.occasion"); occasions != `["start","request"]` {
		t.Errorf("the occasions are %s", occasions)
	}
}

func TestAParameterThatCannotBeReadIsNotPassedOver(t *testing.T) {
	t.Parallel()
	ada := startHub(t, "").admit("ada", session.MayReview, shopName)
	ada.get("/api/search?q=kiln&branch=100%").is(http.StatusBadRequest).has("%25")
	ada.get("/api/search?q=kiln&sessions=yes").is(http.StatusBadRequest).has("true or false")
	ada.post("/api/events?open=yes", say("run", "user", "Cap the kiln")).is(http.StatusBadRequest)
	ada.post("/api/remember", "\ufeff"+`{"project":"shop","text":"Glaze twice."}`+"\r\n").is(http.StatusOK)
}
