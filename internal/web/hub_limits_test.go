package web_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/internal/web"
	"github.com/baton/baton/session"
)

// begin sends the start of a request and never its end, so an answer shows that the rest was not waited for.
func (c hubClient) begin(target, headers, body string) (status int) {
	h := c.hub
	h.t.Helper()
	connection, err := net.Dial("tcp", strings.TrimPrefix(h.url, "http://"))
	h.check(err)
	h.t.Cleanup(func() { _ = connection.Close() })
	_, err = fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n%s", target, c.token, headers, body)
	h.check(errors.Join(err, connection.SetDeadline(time.Now().Add(time.Minute))))
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	h.check(err)
	return response.StatusCode
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a buffer takes all
	_ = w.Close()
	return packed.String()
}

func TestABodyPastItsLimitIsRefusedBeforeItEnds(t *testing.T) {
	t.Parallel()
	const limit = 4000
	h := startHub(t, "", func(h *web.Hub) { h.Limits.Body = limit })
	ada := h.admit("ada", session.MayReview, shopName)
	for _, route := range h.Routes() {
		if route.Method != http.MethodPost || route.Local {
			continue
		}
		most := route.MostBody
		if most == 0 {
			most = web.MostBody
		}
		long := `{"text":"` + strings.Repeat("a", int(most))
		chunk := func(data string) string { return fmt.Sprintf("%x\r\n%s\r\n", len(data), data) }
		const chunked, packed = "Transfer-Encoding: chunked", "\r\nContent-Encoding: gzip"
		for way, request := range map[string][2]string{
			"announced":            {fmt.Sprint("Content-Length: ", most+1), ""},
			"announced and packed": {fmt.Sprint("Content-Length: ", most+1, packed), ""},
			"chunked":              {chunked, chunk(long)},
			"packed":               {chunked + packed, chunk(gzipped(long + long + strings.Repeat("a", 1<<17)))},
			"packed nothing":       {chunked + packed, chunk(strings.Repeat(gzipped(""), limit/10))},
		} {
			if status := ada.begin(route.Path, request[0], request[1]); status != http.StatusRequestEntityTooLarge {
				t.Errorf("%s, %s: status %d", route.Path, way, status)
			}
		}
	}
	if status := (hubClient{hub: h}).begin("/mcp", "Content-Length: 10", ""); status != http.StatusUnauthorized {
		t.Errorf("with no token: status %d", status)
	}
	line := say("42", "user", "Cap the kiln.")
	ada.post("/api/events", line+strings.Repeat(" ", limit-len(line))).is(http.StatusOK)
	ada.with("Content-Encoding", "gzip").post("/api/events", gzipped(say("43", "user", "Oil the wheel."))).has(`"events":1`)
	ada.with("Content-Encoding", "br").post("/api/events", line).is(http.StatusUnsupportedMediaType)
	ada.post("/mcp", "["+toolCall("handoff", "{}")+"]").is(http.StatusBadRequest)
}

func TestAQueryPastItsLimitIsRefused(t *testing.T) {
	t.Parallel()
	ada := startHub(t, "", func(h *web.Hub) { h.Limits.Query = 100 }).admit("ada", session.MayRead, shopName)
	ada.get("/api/search?q=" + strings.Repeat("a", 98)).is(http.StatusOK)
	ada.get("/api/search?q=" + strings.Repeat("a", 99)).is(http.StatusRequestEntityTooLarge)
	ada.post("/mcp", toolCall("search", `{"query":"`+strings.Repeat("a", 100)+`"}`)).is(http.StatusRequestEntityTooLarge)
}

func TestRatesAreEachMembersOwnAndBadTokensLockNobodyOut(t *testing.T) {
	t.Parallel()
	h := startHub(t, "", func(h *web.Hub) { h.Limits.Rate, h.Limits.Failures, h.BehindProxy = 2, 2, true })
	ada, bot, stranger := h.admit("ada", session.MayRead, shopName), h.admit("bot", session.MayWrite, shopName), hubClient{hub: h, token: team.TokenPrefix + "guess"}
	for i := range 2 {
		bot.get("/api/me").is(http.StatusOK)
		stranger.with("X-Forwarded-For", fmt.Sprintf("198.51.100.%d, 192.0.2.1", i)).get("/api/me").is(http.StatusUnauthorized)
	}
	for _, client := range []hubClient{bot, stranger.with("X-Forwarded-For", "192.0.2.1")} {
		if client.get("/api/me").is(http.StatusTooManyRequests).header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
	}
	if status := bot.begin("/api/events", "Content-Length: 10", ""); status != http.StatusTooManyRequests {
		t.Errorf("status %d", status)
	}
	ada.with("X-Forwarded-For", "192.0.2.1").get("/api/me").is(http.StatusOK)
	stranger.with("X-Forwarded-For", "192.0.2.2").get("/api/me").is(http.StatusUnauthorized)
}

func TestASlowMemberHoldsUpNobodyElse(t *testing.T) {
	t.Parallel()
	h := startHub(t, "", func(h *web.Hub) { h.Limits.Parallel = 2 })
	slow, bot := h.admit("slowbot", session.MayWrite, shopName), h.admit("bot", session.MayWrite, shopName)
	for range 2 {
		// The hub asks for the body only once it has let the request in.
		if status := slow.begin("/api/events", "Content-Length: 9\r\nExpect: 100-continue", ""); status != http.StatusContinue {
			t.Fatalf("status %d", status)
		}
	}
	slow.get("/api/me").is(http.StatusTooManyRequests)
	bot.post("/api/events", say("42", "user", "Cap the kiln.")).is(http.StatusOK)
}

func TestAHubAnswersOnlyToItsOwnNames(t *testing.T) {
	t.Parallel()
	plain := startHub(t, "").admit("ada", session.MayRead, shopName)
	plain.with("Host", "baton.example.com").get("/api/me").is(http.StatusForbidden).has("--host")
	plain.with("Host", "192.0.2.1").get("/api/me").is(http.StatusForbidden)
	plain.with("Host", "baton.example.com").get("/healthz").is(http.StatusOK)

	ada := startHub(t, "", func(h *web.Hub) { h.BehindProxy, h.Hosts = true, []string{"baton.example.com"} }).admit("ada", session.MayRead, shopName)
	ada.with("Host", "Baton.example.com:443").get("/api/me").is(http.StatusOK)
	ada.with("Host", "192.0.2.1:7436").with("Origin", "https://baton.example.com").get("/api/me").is(http.StatusOK)
	ada.with("Host", "evil.example.org").with("Origin", "https://evil.example.org").get("/api/me").is(http.StatusForbidden)
	ada.with("Host", "baton.example.com").with("Origin", "https://evil.example.org").post("/mcp", initialize).is(http.StatusForbidden)
}

func TestAHubWithACertificateSpeaksTLSAndAnswersToItsNames(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // its certificate is for example.com and loopback
	defer lender.Close()
	h := startHub(t, "", func(h *web.Hub) { h.Certificate = &lender.TLS.Certificates[0] })
	token := h.admit("ada", session.MayRead, shopName).token
	ctx, stop := context.WithCancel(t.Context())
	var asking errgroup.Group
	h.check(h.Serve(ctx, "127.0.0.1:0", func(url string) error {
		asking.Go(func() error {
			defer stop()
			for host, want := range map[string]int{"example.com": http.StatusOK, "example.org": http.StatusForbidden} {
				r := httptest.NewRequest(http.MethodGet, url+"/api/me", nil)
				r.Host, r.RequestURI = host, ""
				r.Header.Set("Authorization", "Bearer "+token)
				response, err := lender.Client().Do(r)
				if err != nil {
					return err
				}
				if err := response.Body.Close(); err != nil || response.TLS == nil || response.StatusCode != want {
					t.Errorf("%s at %s: status %d, %v", host, url, response.StatusCode, err)
				}
			}
			return nil
		})
		return nil
	}))
	h.check(asking.Wait())
}

func TestALostRightCountsOnTheNextRequest(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	bot, ctx := h.admit("bot", session.MayWrite, shopName).connected(), t.Context()
	bot.tool("checkpoint", `{"action":"decision","text":"Use clay."}`).has("Recorded.")
	less := h.grantOf(session.MayRead, "shop")
	h.update(func(tx *store.Tx) error {
		_, err := team.Grant(ctx, tx, "bot", []session.Grant{less})
		return err
	})
	bot.tool("checkpoint", `{"action":"decision","text":"Use clay."}`).has("error: ", "no write right")
	bot.tool("handoff", `{}`).has("Use clay.")
	h.update(func(tx *store.Tx) error {
		_, err := team.TakeAway(ctx, tx, "bot", []string{"shop"})
		return err
	})
	bot.post("/mcp", toolCall("handoff", `{}`)).is(http.StatusForbidden)
}

func TestTheLogHasNothingThatACallerWorded(t *testing.T) {
	t.Parallel()
	h := startHub(t, "")
	ada := h.admit("ada", session.MayReview, shopName)
	ada.get("/api/search?q=" + canary)
	ada.get("/" + canary + "/" + ada.token)
	ada.request(strings.ToUpper(canary), "/api/me", nil)
	ada.with("X-Forwarded-For", canary).post("/api/events", say(canary, canary, canary))
	ada.post("/api/correct", `{"session":"`+canary+`"}`)
	ada.post("/mcp", toolCall(canary, `{}`))
	ada.tool("show", `{"ref":"`+canary+`"}`)
	hubClient{hub: h, token: canary}.get("/api/me")

	log := hubAnswer{t: t, body: h.log.String()}.has(`"route":"GET /api/search"`, `"member":"ada"`, `"tool":"show"`, `"status":401`).lacks(canary, strings.ToUpper(canary), ada.token)
	for line := range strings.Lines(log.body) {
		if !json.Valid([]byte(line)) {
			t.Errorf("this is not JSON: %s", line)
		}
	}
}
