// Package pgtest gives tests scratch PostgreSQL databases on loopback. Most want [Database].
// Without the server's programs a test skips, or fails if CI is set.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Password is in every URL, and is to show up nowhere else.
const Password = "scratch-pass-4417"

// Server is a running PostgreSQL. It is stopped and deleted when the test binary ends, however that ends.
type Server struct {
	folder    string
	port      int
	databases atomic.Int64
	janitor   *exec.Cmd
	leash     io.Closer
}

var shared = sync.OnceValues(start)

// Shared returns the server that all of a binary's tests use, and so none may restart.
func Shared(t testing.TB) *Server {
	t.Helper()
	requirePrograms(t)
	s, err := shared()
	check(t, err)
	return s
}

// Database returns the URL of a new, empty database on the shared server.
func Database(t testing.TB) string {
	t.Helper()
	return Shared(t).Database(t)
}

// Start starts a server for one test alone.
func Start(t testing.TB) *Server {
	t.Helper()
	requirePrograms(t)
	s, err := start()
	check(t, err)
	t.Cleanup(func() { check(t, errors.Join(s.leash.Close(), s.janitor.Wait())) })
	return s
}

// Database returns the URL of a new, empty database, in which pgvector can be installed.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	return s.create(t, "admin")
}

// PlainDatabase is like [Server.Database], for a user who may not install pgvector.
func (s *Server) PlainDatabase(t testing.TB) string {
	t.Helper()
	return s.create(t, "plain")
}

// create sorts text by a language's rules, as most databases do, so that tests notice what relies on bytes.
func (s *Server) create(t testing.TB, owner string) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	check(t, s.run("CREATE DATABASE "+name+" OWNER "+owner+" TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en' STRATEGY file_copy"))
	t.Cleanup(func() { _ = s.run("DROP DATABASE " + name + " WITH (FORCE)") }) // the server may be down
	return s.url(owner, name)
}

// Kill ends the server as a crash would.
func (s *Server) Kill(t testing.TB) {
	t.Helper()
	check(t, s.program("pg_ctl", "stop", "--mode=immediate"))
}

// Resume starts a killed server again, and returns once it has recovered.
func (s *Server) Resume(t testing.TB) {
	t.Helper()
	check(t, s.resume())
}

// Restart kills the server and starts it again.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Kill(t)
	s.Resume(t)
}

// Tables returns the folder that has the files of every table and index.
func (s *Server) Tables() string { return filepath.Join(s.folder, "data", "base") }

// installed follows the link that .ci/clients makes for root, to where another user can reach the programs.
func installed() string {
	folder, _ := filepath.EvalSymlinks(filepath.Join(os.Getenv("BATON_TEST_CLIENTS"), "postgres")) // requirePrograms says so
	return folder
}

func requirePrograms(t testing.TB) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(installed(), "bin", "initdb")); err != nil || !filepath.IsAbs(installed()) {
		end := t.Skip
		if os.Getenv("CI") != "" {
			end = t.Fatal
		}
		end("PostgreSQL is not installed; run: export BATON_TEST_CLIENTS=$(.ci/clients install postgres)")
	}
}

func start() (s *Server, err error) {
	s = &Server{}
	if s.folder, err = os.MkdirTemp(scratch(), "baton-postgres"); err != nil {
		return nil, err
	}
	if err := errors.Join(s.watch(), os.WriteFile(filepath.Join(s.folder, "password"), []byte(Password), 0o644), handOver(s.folder)); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.port = listener.Addr().(*net.TCPAddr).Port
	if err := errors.Join(listener.Close(), s.program("initdb", "--no-sync", "--auth=scram-sha-256", "--username=admin", "--pwfile=password", "--encoding=UTF8", "--locale=C")); err != nil {
		return nil, err
	}
	if err := s.resume(); err != nil {
		return nil, err
	}
	const quickLogins = "SELECT set_config(name, '1', false) FROM pg_settings WHERE name = 'scram_iterations'; "
	return s, s.run(quickLogins + "ALTER ROLE admin PASSWORD '" + Password + "'; CREATE ROLE plain LOGIN PASSWORD '" + Password + "'")
}

// watch leaves a process to clear up once its input ends, as it does with this process.
// The server stops at a signal to the id in its own file.
func (s *Server) watch() (err error) {
	const script = `read -r _
		if read -r pid <"$0/data/postmaster.pid" && kill -QUIT "$pid"; then
			for _ in 1 2 3 4 5 6 7 8 9; do [ -e "$0/data/postmaster.pid" ] && sleep 0.1; done
		fi
		rm -rf "$0"`
	s.janitor = exec.Command("sh", "-c", script, s.folder)
	s.janitor.SysProcAttr = apart()
	if s.leash, err = s.janitor.StdinPipe(); err != nil {
		return err
	}
	return s.janitor.Start()
}

func (s *Server) resume() error {
	options := fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -c fsync=off -c max_connections=200 -c shared_buffers=32MB -c max_wal_size=96MB", s.port)
	if err := s.program("pg_ctl", "start", "--timeout=120", "--log=log", "--options="+options); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.folder, "log"))
		return fmt.Errorf("%w\n%s", err, log)
	}
	return nil
}

func (s *Server) program(name string, args ...string) error {
	cmd := exec.Command(filepath.Join(installed(), "bin", name), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.folder, []string{"PGDATA=data", "PATH=/usr/bin:/bin", "LD_LIBRARY_PATH=" + filepath.Join(installed(), "lib")}, unprivileged()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}

func (s *Server) url(user, database string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/%s?sslmode=disable", user, Password, s.port, database)
}

func (s *Server) run(script string) error {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, s.url("admin", "postgres"))
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, script).Close(), conn.Close(ctx))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
