package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/check"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/retention"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
)

// WithRepairer runs work under the worker's lock. Hooks go on meanwhile, and what they report is stored afterwards.
func WithRepairer(ctx context.Context, env config.Env, work func(check.Repairer) error) error {
	policy, err := config.LoadPolicy(env)
	if err != nil {
		return err
	}
	r := check.Repairer{Env: env, Policy: policy, Import: func(ctx context.Context, s *store.Store, files []ingest.File) error {
		entries, err := spool.List(env.Home)
		if err != nil {
			return err
		}
		// A transcript that cannot be read is no damage of the store's, and the next import names it.
		if _, err := (Import{Policy: policy, Files: files}).into(ctx, env, s, entries); err != nil {
			return err
		}
		return safefile.Remove(env.Home.Problem())
	}}
	return Locked(ctx, env.Home, func() error {
		if env.DatabaseURL() == "" {
			return work(r)
		}
		if r.Held, err = openHolding(ctx, env, store.IntakeLock, true); err != nil {
			return err
		}
		return errors.Join(work(r), r.Held.Close())
	})
}

// Backup writes the store, with the turns that hooks have reported, to a file or into a folder. It returns the file's path.
func Backup(ctx context.Context, env config.Env, path string, behind func(error)) (string, error) {
	namesFolder := strings.HasSuffix(filepath.ToSlash(path), "/")
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, absent := os.Stat(path)
	if namesFolder || absent == nil && info.IsDir() {
		path = filepath.Join(path, time.Now().Format("baton-20060102-150405.db"))
		info, absent = os.Stat(path)
	}
	live, _ := os.Stat(env.Home.Database()) // without one, no file is the same
	switch {
	case !store.Exists(env):
		return "", fmt.Errorf("there is no history in %s yet", env.Home)
	case absent == nil && os.SameFile(info, live):
		return "", fmt.Errorf("%s is the store itself", path)
	case config.Within(project.RealPath(env.Home.Backups()), project.RealPath(filepath.Dir(path))):
		return "", fmt.Errorf("baton empties %s by itself; choose another folder", env.Home.Backups())
	case absent == nil && (!info.Mode().IsRegular() || info.Size() > 0 && store.FormatOf(ctx, path) == 0):
		return "", fmt.Errorf("%s exists and is no backup of baton's, so it is left as it is", path)
	}
	if err := CatchUp(ctx, env, Patience); err != nil {
		behind(err)
	}
	s, err := store.OpenPatiently(ctx, env)
	if err != nil {
		return "", err
	}
	defer s.Close()
	// The earlier backup may be all that has what is now damaged.
	if absent == nil {
		if err := s.VerifyArchive(ctx); err != nil {
			return "", fmt.Errorf("%s is left as it is: %w", path, err)
		}
	}
	return path, s.Backup(ctx, path)
}

// Keeper returns the user's retention settings as of now.
func Keeper(env config.Env) (retention.Keeper, error) {
	settings, err := config.LoadSettings(env)
	return retention.Keeper{Home: env.Home, Settings: settings.Retention, Now: time.Now()}, err
}

// Prune applies the retention settings, if any are set and that is due or forced. It also removes baton's own old backups.
func Prune(ctx context.Context, env config.Env, force bool) (result retention.Result, err error) {
	result.Sessions = []retention.Expiry{}
	k, err := Keeper(env)
	if err = errors.Join(err, store.RemoveOldBackups(env.Home, k.Now)); err != nil || !k.Settings.On() || !store.Exists(env) {
		return result, err
	}
	err = Locked(ctx, env.Home, func() error {
		s, err := openHolding(ctx, env, store.IntakeLock, force)
		if err != nil {
			return leftToHolder(err)
		}
		size, err := s.Size(ctx)
		if err == nil && (force || k.Due(size)) {
			result, err = k.Do(ctx, s)
		}
		return errors.Join(err, s.Close())
	})
	if err != nil {
		return result, fmt.Errorf("retention: %w", err)
	}
	return result, nil
}
