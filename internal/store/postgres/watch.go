package postgres

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// No time limit suits every query: one may rewrite a large table, or wait for one that does.
// So a connection that hears nothing for a while asks, on another, whether the server is still there.

var errSilent = errors.New("the server has stopped answering")

// watching returns a configuration whose connections are watched.
func watching(config *pgconn.Config) *pgconn.Config {
	watchful := config.Copy()
	watchful.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := config.DialFunc(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &watched{Conn: conn, patience: 2 * config.ConnectTimeout, serverAnswers: func() bool { return answers(config) }}, nil
	}
	return watchful
}

// answers reports whether the server gives any answer in time. A refusal, as for too many connections, is one.
func answers(config *pgconn.Config) bool {
	ctx, cancel := context.WithTimeout(context.Background(), config.ConnectTimeout)
	defer cancel()
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err == nil {
		err = pg.Ping(ctx) // a pooler lets a client log in while its server is away
		_ = pg.Close(ctx)  // the ping has said it all
	}
	_, refused := errors.AsType[*pgconn.PgError](err)
	return err == nil || refused
}

// watched is a connection that closes if it is kept waiting by a server that does not answer.
type watched struct {
	net.Conn
	patience      time.Duration
	serverAnswers func() bool
	givenUp       atomic.Bool
}

func (w *watched) Read(data []byte) (int, error)  { return w.watch(w.Conn.Read, data) }
func (w *watched) Write(data []byte) (int, error) { return w.watch(w.Conn.Write, data) }

func (w *watched) watch(move func([]byte) (int, error), data []byte) (int, error) {
	var moved atomic.Bool
	defer time.AfterFunc(w.patience, func() {
		for ; !moved.Load(); time.Sleep(w.patience) {
			if !w.serverAnswers() && !moved.Load() {
				w.givenUp.Store(true)
				_ = w.Close() // which ends the wait
				return
			}
		}
	}).Stop()
	n, err := move(data)
	if moved.Store(true); err != nil && w.givenUp.Load() {
		err = errSilent
	}
	return n, err
}
