//go:build unix

package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/web"
)

func TestEveryRouteRefusesAStrangerAnotherOriginAndAnotherHost(t *testing.T) {
	w := newWorld(t)
	w.retriedEarlier()
	s := w.site()
	manual, err := os.ReadFile("../docs/api.md")
	w.check(err)
	for _, route := range web.Routes() {
		text{t, string(manual)}.has("`" + route.Method + " " + route.Path + "`")
		for _, wrong := range []string{"", "Bearer ", "Bearer " + s.token[1:], "Basic " + s.token} {
			s.expect(http.StatusUnauthorized, route.Method, route.Path+"?token="+s.token, "{}", "Authorization", wrong)
		}
		for _, origin := range []string{"http://example.com", "null", "http://127.0.0.1:1", s.origin + ".example.com"} {
			s.expect(http.StatusForbidden, route.Method, route.Path, "{}", "Origin", origin)
		}
		s.expect(http.StatusForbidden, route.Method, route.Path, "{}", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "no-cors")
		s.expect(http.StatusForbidden, route.Method, route.Path, "{}", "Host", "example.com", "Origin", "http://example.com")
		s.expect(http.StatusRequestEntityTooLarge, route.Method, route.Path+"?q="+strings.Repeat("x", web.MostQuery), "")
		s.expect(http.StatusRequestEntityTooLarge, route.Method, route.Path, strings.Repeat(" ", web.MostBody+1))
	}
	s.expect(http.StatusOK, http.MethodGet, "/api/me", "", "Origin", s.origin)
	s.expect(http.StatusOK, http.MethodGet, "/api/me", "", "Host", "localhost:9000")
	s.expect(http.StatusForbidden, http.MethodGet, "/", "", "Host", "127.0.0.1.example.com")
	response, page := s.request(http.MethodGet, "/", "", "Authorization", "")
	text{t, page}.has("<title>baton</title>").lacks(s.token)
	text{t, response.Header.Get("Content-Security-Policy")}.has("default-src 'none'", "require-trusted-types-for 'script'").lacks("unsafe")
}

func TestAWrongCallOfTheAPISaysWhatIsWrong(t *testing.T) {
	w := newWorld(t)
	c := w.retriedEarlier()
	s := w.site()
	for _, call := range []struct {
		status            int
		route, body, says string
	}{
		{404, "nothing", "", "no such route"},
		{405, "promote", "", "POST"},
		{404, "session?session=nobody", "", "nobody"},
		{404, "sessions?project=0123", "", "0123"},
		{404, "doc?ref=README.md", "", "no solution doc"},
		{400, "events?limit=0&session=" + c.id, "", "limit"},
		{400, "search?q=", "", "empty"},
		{400, "search?q=retry&since=soon", "", "soon"},
		{404, "promote", `{"id":"mem-nothing"}`, "mem-nothing"},
		{400, "promote", `{"idd":"mem-nothing"}`, "idd"},
		{400, "remember", `{"global":true,"text":" "}`, "empty"},
		{404, "correct", fmt.Sprintf(`{"session":%q,"line":"nothing"}`, c.id), "not found"},
		{400, "correct", fmt.Sprintf(`{"session":%q,"section":"Gossip","text":"Hello."}`, c.id), "Gossip"},
		{404, "forget", `{"session":"exponential backoff","confirm":true}`, "no session"},
	} {
		method := http.MethodGet
		if call.body != "" {
			method = http.MethodPost
		}
		text{t, s.expect(call.status, method, "/api/"+call.route, call.body).Get("error").Str}.has(call.says)
	}
	for _, address := range []string{"0.0.0.0:0", "example.com:0", "nonsense"} {
		exited, gone := w.launch(w.command("baton", "serve", "--addr", address))
		if code := exited(); code != 2 {
			t.Errorf("--addr %s: exit %d, want 2", address, code)
		}
		gone()
	}
}

func TestAnEmptyHistoryIsServedAsEmptyLists(t *testing.T) {
	s := newWorld(t).site()
	for _, route := range strings.Fields("projects branches handoff wip running sessions snapshots search?q=x review memories stats sizes spend devices docs") {
		text{t, s.get("%s", route).Raw}.lacks("null")
	}
}

// toldAsShown starts a session, and returns what it is told, which must be what the API has just shown.
func (s *site) toldAsShown() text {
	s.t.Helper()
	shown, joined := s.get("handoff?agent=claude-code"), ""
	for _, passage := range shown.Get("passages.#.text").Array() {
		joined += passage.Str
	}
	told := s.start().told
	if shown.Get("text").Str != told.s || joined != told.s || !shown.Get("exact").Bool() {
		s.t.Errorf("the hook told:\n%s\nbut the API showed:\n%s", told.s, shown.Raw)
	}
	return told
}

func TestTheAPIShowsByteForByteWhatTheNextSessionIsTold(t *testing.T) {
	w := newWorld(t)
	w.past(50*time.Hour).work(parkTask, "park.go", "They are parked.")
	w.retriedEarlier()
	w.baton("remember", "--yes", pnpmRule)
	s := w.site()
	s.get("handoff")
	text{t, w.baton("export").s}.lacks(`"type":"injection"`)
	s.toldAsShown().has(retryDecision, pnpmRule, parkTask)
	w.baton("export").hasTimes(1, `"type":"injection"`)

	// A turn that no hook has reported is shown too, and can be traced.
	w.past(2*time.Hour+10*time.Minute).work("Cap the delay between retries.", "send.go", "I capped it at one minute rather than ten, because a longer wait looks like an outage.")
	line := s.line("one minute")
	text{t, s.get("evidence?session=%s&line=%s", line.Get("from.session").Str, line.Get("id").Str).Get("sources.0.events").Raw}.has("looks like an outage")
	s.toldAsShown().has("one minute")

	w.git("switch", "main")
	s.toldAsShown().lead().lacks("one minute")
	if other := s.get("handoff?branch=retries"); other.Get("exact").Bool() || !strings.Contains(other.Get("text").Str, "one minute") {
		t.Errorf("a branch that is not checked out has %s", other.Raw)
	}
	w.write(w.path("baton/config.toml"), fmt.Sprintf("exclude = [%q]\n", w.dir))
	s.toldAsShown().isEmpty()
}

func TestEveryLineOfAHandoffLeadsToItsMessages(t *testing.T) {
	w := newWorld(t)
	w.retriedEarlier()
	w.past(time.Hour).ask(parkTask).edit("park.go").hitLimit()
	w.past(time.Minute).ask("continue").hitLimit()
	s := w.site()
	items := 0
	for _, passage := range s.get("handoff").Get(`passages.#(kind=="line")#`).Array() {
		if !passage.Get("items").Exists() && !passage.Get("session").Exists() {
			t.Errorf("this leads nowhere: %s", passage.Raw)
		}
		for _, item := range passage.Get("items").Array() {
			found := s.get("evidence?session=%s&line=%s", item.Get("from.session").Str, item.Get("id").Str)
			if items++; found.Get("sources.0.events.#").Int() != item.Get("events.#").Int() {
				t.Errorf("%s has the evidence %s", item.Raw, found.Raw)
			}
		}
	}
	if items < 4 {
		t.Errorf("only %d lines are items", items)
	}
}

func TestOtherSessionsAndDroppedLinesLeadToTheirOwnMessages(t *testing.T) {
	w := newWorld(t)
	ids := []string{"the (first) one", "b:2", "c, too", "last"}
	for i, id := range ids {
		line := fmt.Sprintf(`{"session":%q,"time":%q,`, id, time.Now().Add(time.Duration(i-9)*time.Hour).Format(time.RFC3339))
		w.write(w.path(fmt.Sprint(i, ".jsonl")), line+fmt.Sprintf(`"role":"user","text":"Make the tracker follow herd%d at night."}`, i)+"\n"+
			line+fmt.Sprintf(`"role":"assistant","text":"I chose collar%d over a camera, because the beach is dark."}`, i)+"\n")
		w.baton("import", w.path(fmt.Sprint(i, ".jsonl")))
	}
	s := w.site()
	for i, id := range ids[:len(ids)-1] {
		herd := fmt.Sprint("herd", i)
		if got := s.get("handoff").Get(`passages.#(text%"*` + herd + `*").session.session`).Str; got != id {
			t.Errorf("the line about %s leads to %q, want %q", herd, got, id)
		}
		dropped := s.get("snapshots").Get(`snapshots.#.removed|@flatten|#(text%"*` + herd + `*")`)
		if got := dropped.Get("from.session").Str; got != id {
			t.Errorf("the dropped line about %s is from %q, want %q", herd, got, id)
		}
		text{t, s.get("evidence?session=%s&line=%s", url.QueryEscape(id+"@"+dropped.Get("from.source").Str), dropped.Get("id").Str).Get("sources.0.events").Raw}.has(herd)
	}
}

func TestALineCanBeStruckRewordedAndAddedAndThatTakenBack(t *testing.T) {
	const reworded, again, added = "Back off linearly, as support asked.", "Back off by the square, as support asked.", "Ask Priya before touching the quota."
	w := newWorld(t)
	c := w.retriedEarlier()
	s := w.site()
	struck := s.correct("Retry-After", "")
	first := s.correct("exponential", reworded)
	addition := s.post("correct", object{"session": c.id, "section": "Decisions Made", "text": added}).Get("id").Str
	s.post("correct", object{"session": c.id, "section": "Next Session", "text": "load-test the queue\n## with <private>hunter2</private>"})
	told := s.toldAsShown().lacks("Retry-After", "exponential", "hunter2").has("Start with: load-test the queue ## with")
	told.under("Decisions Made").has(reworded, added)
	line := s.line(reworded)
	text{t, s.get("evidence?session=%s&line=%s", c.id, line.Get("id").Str).Raw}.has(retryDecision, `"by":"Test"`)

	second := s.correct(reworded, again)
	w.past(time.Hour+10*time.Minute).work(parkTask, "park.go", "They are parked.")
	s.toldAsShown().has(again+" (earlier session)", added).lacks(reworded, "exponential")

	// Corrections travel with an export.
	w.write(w.path("export.jsonl"), w.baton("export", "--all").s)
	elsewhere := w.with("BATON_HOME=" + w.path("elsewhere"))
	elsewhere.baton("import", w.path("export.jsonl"))
	elsewhere.baton("handoff").has(again, added).lacks("exponential")

	s.post("restore", object{"id": second})
	s.toldAsShown().has(reworded).lacks(again)
	w.baton("strike", "--list").has(reworded, added)
	for _, id := range []string{struck, first, addition} {
		w.baton("strike", "--undo", id)
	}
	s.toldAsShown().has(retryDecision, "Retry-After").lacks(reworded, added)
}

func TestWhatIsForgottenLeavesEveryFileWhileThePageIsServed(t *testing.T) {
	const token = "zebra-7731-quartz"
	w := newWorld(t)
	c := w.retriedEarlier()
	s := w.site()
	s.post("correct", object{"session": c.id, "section": "Decisions Made", "text": "The staging door is " + token + "."})
	s.toldAsShown().has(token)
	w.baton("forget", "--yes", "--secret", token)
	s.toldAsShown().lacks(token).has(retryDecision)
	w.baton("export", "--all").lacks(token)

	message := object{"agent": "claude-code", "session": c.id, "seq": s.get("search?q=flamingo").Get("hits.0.seq").Int()}
	if plan := s.post("forget", message); plan.Get("erased").Bool() || plan.Get("sessions.0.erased").Int() != 1 {
		t.Errorf("the plan is %s", plan.Raw)
	}
	w.baton("search", "flamingo").has("flamingo")
	if message["confirm"] = true; !s.post("forget", message).Get("erased").Bool() {
		t.Error("the erasure is still pending")
	}
	text{t, s.get("events?session=%s", c.id).Raw}.lacks("flamingo").has(retryDecision)
}

func TestAnAgentThatStartsTheServerCanOnlyReadItsOwnProject(t *testing.T) {
	w := newWorld(t)
	c := w.retriedEarlier()
	w.in(w.path("other")).past(time.Hour).work(parkTask, "park.go", "They are parked.")
	w.baton("import")
	c.shell().baton("remember", pnpmRule)
	s := c.shell().site()
	text{t, s.get("sessions").Raw}.has(retryTask).lacks(parkTask)
	s.expect(http.StatusForbidden, http.MethodPost, "/api/promote", fmt.Sprintf(`{"id":%q}`, w.onlyProposal().Get("id").Str))
	s.expect(http.StatusForbidden, http.MethodPost, "/api/forget", fmt.Sprintf(`{"session":%q,"confirm":true}`, c.id))
}

func TestALongSessionIsServedAPageAtATime(t *testing.T) {
	const messages = 3000
	w := newWorld(t)
	w.importLong(messages)
	s := w.site()
	for _, at := range []int{1, 1500, messages} {
		page := s.get("events?session=long&at=%d", s.get("search?q=m%dx", at).Get("hits.0.seq").Int())
		if (text{t, page.Raw}).has(fmt.Sprintf("m%dx", at)); page.Get("events.#").Int() != 40 {
			t.Errorf("the page at %d has %d events", at, page.Get("events.#").Int())
		}
	}
	var seen []gjson.Result
	for from := int64(1); from <= messages; {
		page := s.get("events?session=long&from=%d&limit=333", from)
		seen, from = append(seen, page.Get("events.#.seq").Array()...), page.Get("to").Int()+1
	}
	for i, seq := range seen {
		if int(seq.Int()) != i+1 || len(seen) != messages {
			t.Fatalf("of %d events, number %d is %v", len(seen), i+1, seq)
		}
	}
}

func TestTheOtherRulingsOfTheAPIReachTheNextStart(t *testing.T) {
	w := newWorld(t)
	c := w.retriedEarlier()
	c.shell().baton("strike", "Retry-After header")
	s, key := w.site(), object{"agent": "claude-code", "session": c.id}
	told := func() text { return text{t, s.get("handoff").Get("text").Str} }

	s.post("confirm", object{"id": s.get("review").Get("hidden.0.id").Str})
	text{t, s.get("memories").Get("corrections").Raw}.has("Retry-After", `"by":"Test"`)
	s.post("approve", key)
	told().has("reviewed by Test").lacks("Retry-After")

	project := s.get("projects").Get("projects.#(here==true).project").Str
	first := s.post("remember", object{"project": project, "text": pnpmRule}).Get("id").Str
	second := s.post("remember", object{"global": true, "text": "Releases are cut on Fridays.", "propose": true}).Get("id").Str
	told().has(pnpmRule).lacks("Fridays")
	s.post("promote", object{"id": second})
	s.post("settle", object{"id": second, "other": first})
	told().has("Fridays").lacks(pnpmRule)

	s.post("drop", key)
	told().lacks(retryDecision)
	s.post("drop", object{"session": c.id, "undo": true})
	s.toldAsShown().has(retryDecision)
	s.post("forget", object{"agent": "claude-code", "session": c.id, "confirm": true})
	s.expect(http.StatusNotFound, http.MethodGet, "/api/session?session="+c.id, "")
	w.baton("export", "--all").lacks("exponential", "Retry-After")
}
