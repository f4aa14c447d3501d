package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"sync/atomic"

	"github.com/baton/baton/internal/team"
)

// key admits one caller for as long as the server runs.
type key struct {
	caller team.Caller
	token  string
	// ticket is good for one request, whose answer has the token. It is for the
	// command line of a browser, which all users of the machine can read.
	ticket string
	spent  atomic.Bool
}

func newKey(caller team.Caller) *key {
	return &key{caller: caller, token: rand.Text(), ticket: rand.Text()}
}

func (k *key) gate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		has := func(secret string) bool {
			return subtle.ConstantTimeCompare([]byte(bearerToken(r)), []byte(secret)) == 1
		}
		if has(k.ticket) && !k.spent.Swap(true) {
			w.Header().Set("Baton-Token", k.token)
		} else if !has(k.token) {
			refuse(w, failf(http.StatusUnauthorized, "send the token that baton serve printed, as Authorization: Bearer TOKEN"))
			return
		}
		next.ServeHTTP(w, r.WithContext(team.With(r.Context(), k.caller)))
	})
}
