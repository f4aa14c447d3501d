package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
)

// Hub serves a team's store to its members. All that it knows is in the store, so several can serve one.
type Hub struct {
	Team    team.Hub
	Env     config.Env
	Version string
	Log     *slog.Logger
	Limits  Limits
	// Certificate is set if the hub provides TLS itself, and BehindProxy if a proxy does.
	Certificate *tls.Certificate
	BehindProxy bool
	// Hosts are the names that members reach it by, beside those of the certificate.
	Hosts []string
}

// ErrNeedsTLS is returned for an address at which tokens would cross a network in the clear.
var ErrNeedsTLS = errors.New("is not a loopback address, so the hub needs TLS: give --tls-cert and --tls-key, or --behind-proxy if a proxy provides it")

// Serve listens at an address and serves until ctx ends. It calls opened with its URL once it listens.
func (h *Hub) Serve(ctx context.Context, address string, opened func(url string) error) error {
	listener, err := h.listen(address)
	if err != nil {
		return err
	}
	defer listener.Close()
	link := "http://" + listener.Addr().String()
	if h.Certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*h.Certificate}})
		link = "https://" + listener.Addr().String()
	}
	if err := opened(link); err != nil {
		return err
	}
	h.Log.Info("listening", "url", link, "version", h.Version)
	if h.BehindProxy && len(h.Hosts) == 0 {
		h.Log.Warn("no --host is given, so only requests that name the hub by an IP address are answered")
	}
	// The server hears of the end only once the log has, which keeps the lines in order.
	serving, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() {
		h.Log.Info("finishing the requests that are under way")
		end()
	})()
	defer h.Log.Info("stopped")
	return serveUntilDone(serving, listener, h.Handler())
}

func (h *Hub) listen(address string) (net.Listener, error) {
	if address == "" {
		address = UsualAddress
	}
	if h.Certificate != nil || h.BehindProxy {
		return net.Listen("tcp", address)
	}
	listener, err := listenOnLoopback(address)
	if errors.Is(err, ErrNotLoopback) {
		err = fmt.Errorf("%s %w", address, ErrNeedsTLS)
	}
	return listener, err
}

// healthPath needs no token, and takes any Host, as a load balancer asks by whatever it has.
const healthPath = "/healthz"

// Handler answers all of a hub's requests.
func (h *Hub) Handler() http.Handler {
	s := &server{
		Env: h.env(), Version: h.Version, MostQuery: h.Limits.Query,
		Read:   h.Team.Store.View,
		Update: func(r *http.Request, change func(*store.Tx) error) error { return h.Team.Write(r.Context(), change) },
		Failed: func(r *http.Request, err error) { entryOf(r).err = err },
	}
	routes := h.Routes()
	api := s.Handler(h.gate(), routes)
	return h.logged(routes, func(w http.ResponseWriter, r *http.Request) {
		switch setPolicies(w.Header()); {
		case r.URL.Path == healthPath && (r.Method == http.MethodGet || r.Method == http.MethodHead):
			h.health(w, r)
		case !h.answersTo(r.Host):
			refuse(w, failf(http.StatusForbidden, "this hub does not answer to that name; whoever runs it can add it with --host"))
		default:
			api.ServeHTTP(w, h.asSent(r))
		}
	})
}

// env leaves out the settings file, in which two hubs might differ.
func (h *Hub) env() config.Env {
	env := h.Env
	env.SettingsFile = ""
	return env
}

// answersTo reports whether a Host is one that no stranger's page can have as its own.
func (h *Hub) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if _, err := netip.ParseAddr(name); err == nil && (h.Certificate != nil || h.BehindProxy) {
		return true
	}
	return isLoopback(name) || h.isPublic(name)
}

func (h *Hub) isPublic(name string) bool {
	return slices.ContainsFunc(h.Hosts, func(host string) bool { return strings.EqualFold(host, name) }) ||
		h.Certificate != nil && h.Certificate.Leaf.VerifyHostname(name) == nil
}

// asSent puts back the Host of a request from the hub's own page, which a proxy may have replaced with the hub's address.
func (h *Hub) asSent(r *http.Request) *http.Request {
	if origin, err := url.Parse(r.Header.Get("Origin")); err == nil && h.BehindProxy && origin.Scheme == "https" && h.isPublic(origin.Hostname()) {
		r = r.WithContext(r.Context())
		r.Host = origin.Host
	}
	return r
}

// lookUpPatience is how long the database may take over a single row before it counts as away.
const lookUpPatience = 5 * time.Second

func (h *Hub) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), lookUpPatience)
	defer cancel()
	if err := h.Team.Store.Ping(ctx); err != nil {
		refuseAsAway(w, r, err)
		return
	}
	send(w, http.StatusOK, struct {
		Status string `json:"status"`
	}{"ok"})
}

// refuseAsAway keeps the cause for the log, since it may name the database.
func refuseAsAway(w http.ResponseWriter, r *http.Request, cause error) {
	entryOf(r).err = cause
	refuse(w, errAway)
}
