package cli

import (
	"cmp"
	"context"
	"io"
	"net"
	"os"
	"sync"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/way"
	"github.com/baton/baton/internal/worker"
)

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// listen returns nil for no address.
func listen(address string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	} else if err := way.Check(replica.Way{Peer: address}); err != nil {
		return nil, wrongCallError{err}
	}
	return net.Listen("tcp", address)
}

// reachableAt returns where another machine finds a listener, which was asked for at address.
func reachableAt(address string, listener net.Listener) string {
	host, _, _ := net.SplitHostPort(address) // listen has checked it
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname()
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return net.JoinHostPort(host, port)
}

// answer opens the replica for each caller, so that an invitation made meanwhile counts.
func (a *app) answer(ctx context.Context, conn io.ReadWriteCloser, done func(*replica.Replica)) error {
	_ = worker.CatchUp(ctx, a.env, patience) // capture reports its own troubles
	return worker.WithReplica(ctx, a.env, func(r *replica.Replica) error {
		defer done(r)
		return cmp.Or(way.Answer(ctx, r, conn), r.Settle(ctx))
	})
}

func (a *app) answerAll(ctx context.Context, listener net.Listener) error {
	a.warnf("listening on %s; Ctrl-C stops", listener.Addr())
	var printing sync.Mutex
	return way.Listen(ctx, listener, func(conn net.Conn) {
		var tally replica.Tally
		err := a.answer(ctx, conn, func(r *replica.Replica) { tally = r.Tally })
		printing.Lock()
		defer printing.Unlock()
		if a.warnOf(tally); err != nil {
			a.warnf("%s: %v", conn.RemoteAddr(), err)
		} else {
			a.warnf("%s: sent %s and received %d", conn.RemoteAddr(), handoff.Count(tally.Sent, "record"), tally.Received)
		}
	})
}
