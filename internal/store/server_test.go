package store

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/baton/baton/internal/store/pgtest"
)

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAURLMayHaveLibpqsOptions(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t) + "&keepalives=1&keepalives_idle=30&sslcompression=0&fallback_application_name=hub&idle_session_timeout=60000&gssencmode="
	s := openAt(t, envWith(t, url+"disable"))
	same(t, "settings", must(one(t.Context(), s.Reader, scanValue[string], "SELECT current_setting('application_name') || current_setting('idle_session_timeout')")), "hub0")
	_, err := Open(t.Context(), envWith(t, url+"require"))
	says(t, err, "gssencmode")
	same(t, "a socket's place", Place(envWith(t, "postgres://ann:hunter2@/?host=/run/pg&port=6000")), "postgres:///ann?host=/run/pg&port=6000")
}

func TestAnotherProgramsTableIsNotTakenForBatons(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.Database(t)
	bare := must(connectServer(url))
	defer bare.Close()
	must(bare.db.ExecContext(ctx, "CREATE TABLE embeddings (id BIGINT); CREATE TABLE orders (id BIGINT)"))
	_, err := Open(ctx, envWith(t, url))
	says(t, err, "(embeddings)")
	must(bare.db.ExecContext(ctx, "DROP TABLE embeddings"))
	openAt(t, envWith(t, url))
}

func TestAPurgeThatTheServerPassesOverStaysUnfinished(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.Database(t)
	owner := openAt(t, envWith(t, url))
	must(owner.db.ExecContext(ctx, "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO plain"))
	s := openAt(t, envWith(t, strings.Replace(url, "admin:", "plain:", 1)))
	r := add(t, s, "one", shop, 1, "quokka")
	erase(t, s, func(er *Eraser) error { return er.RemoveSession(ctx, r) })
	purged, err := s.Purge(ctx, time.Minute)
	says(t, err, "must own")
	same(t, "purged, unfinished", []bool{purged, must(s.ErasuresSince(ctx, 0)).Unfinished}, []bool{false, true})
	same(t, "purged by the owner", must(owner.Purge(ctx, time.Minute)), true)
}

// mute returns the URL of a server that lets one client log in, and says no more.
func mute(t *testing.T, version, encoding string) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil || listener.Close() != nil {
			return
		}
		defer conn.Close()
		backend := pgproto3.NewBackend(conn, conn)
		_, err = backend.ReceiveStartupMessage()
		backend.Send(&pgproto3.AuthenticationOk{})
		backend.Send(&pgproto3.ParameterStatus{Name: "server_version", Value: version})
		backend.Send(&pgproto3.ParameterStatus{Name: "server_encoding", Value: encoding})
		backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		if errors.Join(err, backend.Flush()) == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	return "postgres://ann@" + listener.Addr().String() + "/baton?sslmode=disable"
}

func TestAServerThatCannotServeIsGivenUpWithTheCause(t *testing.T) {
	t.Parallel()
	for want, url := range map[string]string{
		"needs 15 or later":      mute(t, "14.9 (Debian)", "UTF8"),
		"its encoding is LATIN1": mute(t, "15.1", "LATIN1"),
		"gave no answer for 2s":  mute(t, "19beta1", "UTF8") + "&connect_timeout=2",
	} {
		_, err := Open(t.Context(), envWith(t, url))
		says(t, err, want)
	}
}

// relay returns a URL that leads to the same server, until frozen is set. From then on it takes connections, and passes nothing on.
func relay(t *testing.T, url string, frozen *atomic.Bool) string {
	config := must(pgconn.ParseConfig(url))
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	pass := func(from, to net.Conn) {
		defer to.Close()
		for data := make([]byte, 4096); ; {
			n, err := from.Read(data)
			if err == nil && !frozen.Load() {
				_, err = to.Write(data[:n])
			}
			if err != nil {
				return
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial(network, address); err == nil {
				go pass(client, server)
				go pass(server, client)
			}
		}
	}()
	return "postgres://" + config.User + ":" + config.Password + "@" + listener.Addr().String() + "/" + config.Database + "?sslmode=disable"
}

func TestAQueryEndsIfTheServerFreezes(t *testing.T) {
	t.Parallel()
	var frozen atomic.Bool
	s := openAt(t, envWith(t, relay(t, pgtest.Database(t), &frozen)+"&connect_timeout=2"))
	frozen.Store(true)
	_, err := s.Era(t.Context())
	says(t, err, "has stopped answering")
	same(t, "away", IsAway(err), true)
	frozen.Store(false)
	must(s.Era(t.Context()))
}
