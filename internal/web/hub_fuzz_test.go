package web_test

import (
	"encoding/json"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/web"
	"github.com/baton/baton/session"
)

// FuzzRequest checks that no query or body, on any route, is taken for the server's own failure or answered with broken JSON.
func FuzzRequest(f *testing.F) {
	h := startHub(f, "", func(h *web.Hub) { h.Limits.Rate, h.Log = math.MaxInt32, slog.New(slog.DiscardHandler) })
	ada := h.admit("ada", session.MayReview, shopName)
	ada.post("/api/events", say("run", "user", "Cap the kiln")).is(http.StatusOK)
	routes, handler := h.Routes(), h.Handler()
	seed := func(path, query, body string) {
		f.Add(uint8(slices.IndexFunc(routes, func(r web.Route) bool { return r.Path == path && (r.Method == http.MethodGet) == (body == "") })), query, body)
	}
	seed("/api/search", "q=%22kiln&limit=3&sessions=true&since=2w&file=../a&layer=state", "")
	seed("/api/events", "session=run:1-2&at=2147483647&limit=500", "")
	seed("/api/sessions", "project=shop&offset=16777216&branch=a&branch=%00", "")
	seed("/api/evidence", "session=run%23x&line=1", "")
	seed("/api/correct", "", `{"session":"run","section":"Decisions Made","text":"Use clay."}`)
	seed("/api/remember", "", `{"project":"shop","text":"Glaze twice.","kind":"fact","supersedes":["mem-x"]}`)
	seed("/api/events", "open=true", say("run", "assistant", "Capped it."))
	seed("/api/sync", "", `{"version":1}`)
	seed("/mcp", "project=shop", toolCall("checkpoint", `{"action":"close","text":"Done.","next":"- a\n\n- b"}`))
	f.Fuzz(func(t *testing.T, n uint8, query, body string) {
		route := routes[int(n)%len(routes)]
		r := httptest.NewRequestWithContext(t.Context(), route.Method, "http://localhost"+route.Path, strings.NewReader(body))
		r.URL.RawQuery = query
		r.Header.Set("Authorization", "Bearer "+ada.token)
		r.Header.Set("Content-Type", "application/json")
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		isJSON := strings.HasPrefix(w.Header().Get("Content-Type"), "application/json")
		if w.Code >= http.StatusInternalServerError || isJSON && !json.Valid(w.Body.Bytes()) {
			t.Errorf("%s answered %d: %s", route.Path, w.Code, w.Body)
		}
	})
}
