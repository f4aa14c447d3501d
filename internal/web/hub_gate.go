package web

import (
	"compress/gzip"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/team"
)

// requestPatience ends the work on a request, should the database hang.
const requestPatience = 2 * time.Minute

// gate admits the members who are within their limits, and reads no body for that.
// A good token is never refused for the bad ones that others send, from whatever address.
func (h *Hub) gate() gate {
	members, strangers := newAllowances(h.Limits.Rate), newAllowances(h.Limits.Failures)
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			caller, err := h.identify(r)
			if errors.Is(err, team.ErrUnknownToken) {
				if wait := strangers.spend(h.clientOf(r), time.Now()); wait > 0 {
					tooMany(w, wait, "more than %d requests a minute have come from this address without a good token", h.Limits.Failures)
				} else {
					refuse(w, failf(http.StatusUnauthorized, "send a member's token, as Authorization: Bearer TOKEN; this one is missing, unknown or revoked"))
				}
				return
			} else if err != nil {
				refuseAsAway(w, r, err)
				return
			}
			entryOf(r).member = caller.Name
			if wait := members.spend(caller.Name, time.Now()); wait > 0 {
				tooMany(w, wait, "a member may make %d requests a minute", h.Limits.Rate)
				return
			}
			if !members.enter(caller.Name, h.Limits.Parallel) {
				tooMany(w, time.Second, "a member may have %d requests under way", h.Limits.Parallel)
				return
			}
			defer members.leave(caller.Name)
			ctx, cancel := context.WithTimeout(team.With(r.Context(), caller), requestPatience)
			defer cancel()
			r = r.WithContext(ctx)
			if err := h.unpack(w, r); err != nil {
				refuse(w, err)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func (h *Hub) identify(r *http.Request) (team.Caller, error) {
	ctx, cancel := context.WithTimeout(r.Context(), lookUpPatience)
	defer cancel()
	return team.Identify(ctx, h.Team.Store.Reader, bearerToken(r))
}

func tooMany(w http.ResponseWriter, wait time.Duration, format string, limit int) {
	w.Header().Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	refuse(w, failf(http.StatusTooManyRequests, format, limit))
}

// unpack has a compressed body read as plain, so that its route's limit bounds what it unpacks to.
func (h *Hub) unpack(w http.ResponseWriter, r *http.Request) error {
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); {
	case encoding == "" || encoding == "identity":
		return nil
	case encoding != "gzip":
		return failf(http.StatusUnsupportedMediaType, "a body may be compressed with gzip only")
	case r.ContentLength > h.Limits.Body:
		return &http.MaxBytesError{Limit: h.Limits.Body}
	}
	// A stream can be endless and unpack to nothing.
	plain, err := gzip.NewReader(http.MaxBytesReader(w, r.Body, h.Limits.Body))
	if err != nil {
		return unreadable(err)
	}
	r.Body = plain
	r.Header.Del("Content-Encoding")
	return nil
}
