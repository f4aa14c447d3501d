package web

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/baton/baton/internal/team"
)

func TestTheLinkOnABrowsersCommandLineWorksOnce(t *testing.T) {
	k := newKey(team.Owner("Ada"))
	handler := Local{}.handler(k)
	for i, step := range []struct {
		sent   string
		status int
		given  string
	}{{k.ticket, http.StatusOK, k.token}, {k.ticket, http.StatusUnauthorized, ""}, {k.token, http.StatusOK, ""}} {
		request, response := httptest.NewRequest(http.MethodGet, "http://localhost/api/me", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+step.sent)
		if handler.ServeHTTP(response, request); response.Code != step.status || response.Header().Get("Baton-Token") != step.given {
			t.Errorf("request %d: status %d with %v", i+1, response.Code, response.Header())
		}
	}
}
