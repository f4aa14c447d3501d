package web

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
)

// entry gathers a request's line of the log. It takes nothing that the caller has worded, not even an unknown path.
type entry struct {
	http.ResponseWriter
	hasBody      bool
	status       int
	member, tool string
	// err is the hub's own failure.
	err error
}

type entryKey struct{}

func entryOf(r *http.Request) *entry { return r.Context().Value(entryKey{}).(*entry) }

func (e *entry) WriteHeader(status int) {
	if e.status = status; status >= http.StatusBadRequest && e.hasBody {
		e.Header().Set("Connection", "close") // or the refusal would wait for the rest of the body
	}
	e.ResponseWriter.WriteHeader(status)
}

// Unwrap is for [http.ResponseController].
func (e *entry) Unwrap() http.ResponseWriter { return e.ResponseWriter }

// logged writes a line for each request, but for the health checks that pass.
func (h *Hub) logged(routes []Route, next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e, began := &entry{ResponseWriter: w, hasBody: r.ContentLength != 0, status: http.StatusOK}, time.Now()
		next(e, r.WithContext(context.WithValue(r.Context(), entryKey{}, e)))
		route, level := "other", slog.LevelInfo
		if r.URL.Path == healthPath {
			route, level = healthPath, slog.LevelDebug
		} else if slices.ContainsFunc(routes, func(known Route) bool { return known.Method == r.Method && known.Path == r.URL.Path }) {
			route = r.Method + " " + r.URL.Path
		}
		line := []slog.Attr{slog.String("route", route), slog.Int("status", e.status), slog.Int64("ms", time.Since(began).Milliseconds()), slog.String("client", h.clientOf(r))}
		if e.member != "" {
			line = append(line, slog.String("member", e.member))
		}
		if e.tool != "" {
			line = append(line, slog.String("tool", e.tool))
		}
		if e.err != nil {
			line, level = append(line, slog.String("error", prose.Clip(ingest.Clean(e.err.Error()), 400))), slog.LevelError
		}
		h.Log.LogAttrs(r.Context(), level, "request", line...)
	})
}

// clientOf returns the address that a request came from. A proxy adds that last, after whatever the client claims.
func (h *Hub) clientOf(r *http.Request) string {
	forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	if ip, err := netip.ParseAddr(strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])); err == nil && h.BehindProxy {
		return ip.WithZone("").String()
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the server has written it
	return peer.Addr().String()
}
