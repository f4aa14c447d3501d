package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store/pgtest"
	"github.com/baton/baton/session"
)

// elsewhere returns an environment with the same store and, on PostgreSQL, the connections of another process.
func elsewhere(t *testing.T, env config.Env, n int) config.Env {
	if env.DatabaseURL() == "" {
		return env
	}
	return envWith(t, fmt.Sprint(env.DatabaseURL(), "&application_name=process", n))
}

func withBoth(t *testing.T, test func(*testing.T, config.Env)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(t, onSQLite(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, onPostgreSQL(t)) })
}

func count(ctx context.Context, tx *Tx) error {
	var n int
	return errors.Join(tx.Fact(ctx, "count", &n), tx.SaveFact(ctx, "count", n+1))
}

func counted(t *testing.T, r Reader) (n int) {
	t.Helper()
	check(t, r.Fact(t.Context(), "count", &n))
	return n
}

func TestProcessesThatStartAtOnceMigrateOnceAndWriteInTurn(t *testing.T) {
	withBoth(t, func(t *testing.T, env config.Env) {
		const processes, writes = 8, 5
		ctx := t.Context()
		var all errgroup.Group
		for i := range processes {
			env := elsewhere(t, env, i)
			all.Go(func() error {
				s, err := Open(ctx, env)
				if err != nil {
					return err
				}
				for range writes {
					err = errors.Join(err, s.Update(ctx, func(tx *Tx) error { return count(ctx, tx) }))
				}
				return errors.Join(err, s.Close())
			})
		}
		check(t, all.Wait())
		same(t, "writes", counted(t, openAt(t, env).Reader), processes*writes)
	})
}

func TestAStoreThatIsNotThereYetReadsAsEmpty(t *testing.T) {
	withBoth(t, func(t *testing.T, env config.Env) {
		s := must(OpenReadOnly(t.Context(), env))
		defer s.Close()
		same(t, "sessions", must(s.Sessions(t.Context(), Everywhere())), nil)
	})
}

func TestAViewSeesOneInstantAndAFailedUpdateLeavesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx, refusal := t.Context(), errors.New("no")
		check(t, s.View(ctx, func(r Reader) error {
			before := counted(t, r)
			update(t, s, func(tx *Tx) error { return count(ctx, tx) })
			same(t, "before and after a write", []int{before, counted(t, r)}, []int{0, 0})
			return nil
		}))
		if err := s.Update(ctx, func(tx *Tx) error { return errors.Join(count(ctx, tx), refusal) }); !errors.Is(err, refusal) {
			t.Errorf("the update gave %v", err)
		}
		if err := s.Update(ctx, func(tx *Tx) error {
			return errors.Join(count(ctx, tx), tx.exec(ctx, "INSERT INTO hooks (agent, fired_at) VALUES (?, ?)", "pi", nil))
		}); err == nil || IsAway(err) {
			t.Errorf("a broken constraint gave %v", err)
		}
		same(t, "writes", counted(t, s.Reader), 1)
	})
}

func TestATransactionServesSeveralGoroutinesAndOpenRows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		for i := range 5 {
			add(t, s, fmt.Sprint(i), shop, i, "hello")
		}
		update(t, s, func(tx *Tx) error {
			var all errgroup.Group
			for i := range 4 {
				all.Go(func() (err error) {
					return errors.Join(tx.Grep(ctx, func(string) bool { return true }, func(row int64, _ session.Event) {
						err = errors.Join(err, tx.SaveAliases(ctx, must(tx.SessionAt(ctx, row)), []string{fmt.Sprint("alias", i)}))
					}), err)
				})
			}
			return all.Wait()
		})
		same(t, "aliases", must(one(ctx, s.Reader, scanValue[int], "SELECT count(*) FROM aliases")), 20)
	})
}

func TestManyViewsThatWriteAndLockDoNotStarveThePool(t *testing.T) {
	t.Parallel()
	const callers = 45
	ctx, s := t.Context(), openAt(t, onPostgreSQL(t))
	var all errgroup.Group
	for i := range callers {
		all.Go(func() error {
			return s.View(ctx, func(Reader) error {
				held, err := s.Hold(ctx, fmt.Sprint(i%15))
				if err != nil {
					return err
				}
				return errors.Join(held.Update(ctx, func(tx *Tx) error { return errors.Join(s.Ping(ctx), count(ctx, tx)) }), held.Close())
			})
		})
	}
	check(t, all.Wait())
	same(t, "writes", counted(t, s.Reader), callers)
}

func TestARestartLosesLocksAndNothingElse(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	ctx, env := t.Context(), envWith(t, server.Database(t))
	s, rival := openAt(t, env), openAt(t, elsewhere(t, env, 1))
	write := func(s *Store) error { return s.Update(ctx, func(tx *Tx) error { return count(ctx, tx) }) }
	held := must(s.Hold(ctx, IntakeLock))
	defer held.Close()
	check(t, errors.Join(write(held), write(s)))
	if _, err := rival.TryHold(ctx, IntakeLock); !errors.Is(err, ErrHeld) {
		t.Errorf("a lock that is held gave %v", err)
	}
	impatient, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	if _, err := rival.Hold(impatient, IntakeLock); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("waiting for it gave %v", err)
	}

	midway := s.Update(ctx, func(tx *Tx) error {
		err := count(ctx, tx)
		server.Kill(t)
		return err
	})
	if down := s.Ping(ctx); !IsAway(midway) || !IsAway(down) || strings.Contains(fmt.Sprint(midway, down), pgtest.Password) {
		t.Errorf("a write that was under way gave %v, and a ping %v", midway, down)
	}
	server.Resume(t)

	// The rival's connections have died unnoticed.
	heir := must(rival.TryHold(ctx, IntakeLock))
	check(t, errors.Join(write(heir), write(rival), write(s), heir.Close()))
	if err := write(held); !IsAway(err) {
		t.Errorf("a write under the lost lock gave %v", err)
	}
	same(t, "writes", counted(t, rival.Reader), 5)
	check(t, must(s.TryHold(ctx, IntakeLock)).Close())
}

func TestACommitWaitsForTheDiskWhateverTheURLSays(t *testing.T) {
	t.Parallel()
	s := openAt(t, envWith(t, pgtest.Database(t)+"&synchronous_commit=off"))
	same(t, "synchronous_commit", must(one(t.Context(), s.Reader, scanValue[string], "SHOW synchronous_commit")), "on")
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	ctx, env := t.Context(), onPostgreSQL(t)
	s := openAt(t, env)
	must(s.db.ExecContext(ctx, "UPDATE baton_version SET version = version + 1; DROP TABLE embeddings"))
	_, opening := Open(ctx, env)
	_, reading := OpenReadOnly(ctx, env)
	for _, err := range []error{opening, reading, s.Ping(ctx), s.Update(ctx, func(tx *Tx) error { return count(ctx, tx) })} {
		if err == nil || !strings.Contains(err.Error(), "upgrade baton") {
			t.Errorf("got %v", err)
		}
	}
	same(t, "version, writes and new tables", []any{must(s.version(ctx)), counted(t, s.Reader), must(s.hasTable(ctx, "embeddings"))}, []any{Version + 1, 0, false})
}

func TestNoErrorHasThePassword(t *testing.T) {
	t.Parallel()
	good := pgtest.Database(t)
	with := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for url, want := range map[string]string{
		with(pgtest.Password, "hunter2"):                                       "password authentication failed",
		with(pgtest.Password, "12/hunter2"):                                    "write @ as %40",
		with(pgtest.Password, "x@hunter2"):                                     "write @ as %40",
		with(pgtest.Password, "hunter2%zz"):                                    "cannot be used",
		with("postgres:", "mysql:"):                                            "cannot be used",
		with("sslmode=disable", "sslmode=sometimes"):                           "cannot be used",
		with("/test", "/missing"):                                              "does not exist",
		with("?", "&password=hunter2&"):                                        "cannot be used",
		with("?", ";Password=hunter2?"):                                        "cannot be used",
		with("sslmode=disable", "sslmode=verify-full&sslrootcert=/no/hunter2"): "no such file",
		with("admin:", "plain:"):                                               "must own",
		"admin:hunter2@127.0.0.1":                                              "cannot be used",
	} {
		env := envWith(t, url)
		_, err := Open(t.Context(), env)
		if said := fmt.Sprint(err, Place(env)); !strings.Contains(said, want) || strings.Contains(said, "hunter2") || strings.Contains(said, pgtest.Password) {
			t.Errorf("%s gave %s", url, said)
		}
	}
}
