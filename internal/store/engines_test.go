package store

import (
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store/pgtest"
)

func envWith(t *testing.T, url string) config.Env {
	variables := map[string]string{"BATON_HOME": filepath.Join(t.TempDir(), "odd ?#% name"), "BATON_DATABASE_URL": url}
	return must(config.NewEnv(func(name string) string { return variables[name] }))
}

func onSQLite(t *testing.T) config.Env     { return envWith(t, "") }
func onPostgreSQL(t *testing.T) config.Env { return envWith(t, pgtest.Database(t)) }

func openAt(t *testing.T, env config.Env) *Store {
	t.Helper()
	s, err := Open(t.Context(), env)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// onBoth runs a test on a new store of each engine.
func onBoth(t *testing.T, test func(*testing.T, *Store)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(t, openAt(t, onSQLite(t))) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, openAt(t, onPostgreSQL(t))) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
