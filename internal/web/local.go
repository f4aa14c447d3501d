package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// UsualAddress is listened on unless it is taken, or another is asked for.
const UsualAddress = "127.0.0.1:7436"

// Local serves one machine's history to its owner.
type Local struct {
	Env          config.Env
	Version, Dir string
	// Caller is whoever has the token.
	Caller team.Caller
	Warn   func(error)
}

// Opened is where a server listens. The URL has the token in its fragment, which a browser sends nowhere.
type Opened struct {
	URL   string `json:"url"`
	Token string `json:"token,omitempty"`
	// Once is like URL, but works one time only.
	Once string `json:"-"`
}

// ErrNotLoopback is returned for an address that other machines could reach.
var ErrNotLoopback = errors.New("is not a loopback address, and this history is served to this machine alone")

// Serve listens on a loopback address, or with none on any, and serves until ctx ends. It calls opened once it listens.
func (l Local) Serve(ctx context.Context, address string, opened func(Opened) error) error {
	listener, err := listenOnLoopback(address)
	if err != nil {
		return err
	}
	defer listener.Close()
	k, link := newKey(l.Caller), "http://"+listener.Addr().String()+"/#token="
	if err := opened(Opened{URL: link + k.token, Token: k.token, Once: link + k.ticket}); err != nil {
		return err
	}
	defer worker.KeepSweeping(ctx, l.Env)()
	return serveUntilDone(ctx, listener, l.handler(k))
}

func listenOnLoopback(address string) (net.Listener, error) {
	if address == "" {
		if listener, err := net.Listen("tcp", UsualAddress); err == nil {
			return listener, nil
		}
		address = ":0"
	}
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return nil, err
	case host == "", strings.EqualFold(host, "localhost"):
		host = "127.0.0.1"
	case !isLoopback(host):
		return nil, fmt.Errorf("%s %w", host, ErrNotLoopback)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// isLoopback looks no name up: whoever owns a name can point it at this machine.
func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// handler serves those who have the token, and who call this machine by a name that no other can have.
// The port is not checked, so that it can be forwarded.
func (l Local) handler(k *key) http.Handler {
	s := &server{
		Env: l.Env, Version: l.Version, Dir: l.Dir,
		Read: func(ctx context.Context, body func(store.Reader) error) error {
			return worker.Read(ctx, l.Env, l.Warn, body)
		},
		Update: func(r *http.Request, change func(*store.Tx) error) error {
			return worker.Amend(r.Context(), l.Env, session.Key{}, change)
		},
		Failed: func(r *http.Request, err error) { l.Warn(fmt.Errorf("%s: %w", r.URL.Path, err)) },
	}
	handler := s.Handler(k.gate, Routes())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			setPolicies(w.Header())
			refuse(w, failf(http.StatusForbidden, "this server answers only to localhost and loopback addresses"))
			return
		}
		handler.ServeHTTP(w, r)
	})
}

// serveUntilDone serves until ctx ends, and then lets the requests that are under way finish.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	const toFinish = 10 * time.Second
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), toFinish)
	defer cancel()
	if server.Shutdown(patience) != nil {
		return server.Close()
	}
	return nil
}
