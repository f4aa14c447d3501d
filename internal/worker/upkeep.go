package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/check"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/retention"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// WithRepairer runs work under the worker's lock. Hooks go on meanwhile, and what they report is stored afterwards.
func WithRepairer(ctx context.Context, env config.Env, work func(check.Repairer) error) error {
	policy, err := config.LoadPolicy(env)
	if err != nil {
		return err
	}
	return Locked(ctx, env.Home, func() error {
		release, err := keepOthersOut(ctx, env)
		if err != nil {
			return err
		}
		defer func() { release() }()
		return work(check.Repairer{Env: env, Policy: policy, Import: func(ctx context.Context, files []ingest.File) error {
			release()
			// A transcript that cannot be read is no damage of the store's, and the next import names it.
			_, err := Import{Policy: policy, Files: files}.withSpool(ctx, env, true)
			if err == nil {
				err = safefile.Remove(env.Home.Problem())
			}
			var again error
			release, again = keepOthersOut(ctx, env)
			return cmp.Or(again, err)
		}})
	})
}

// keepOthersOut is the worker's lock for the other machines that share a store. A file, which may be damaged, is not opened for it.
func keepOthersOut(ctx context.Context, env config.Env) (release func(), err error) {
	if env.DatabaseURL() == "" {
		return func() {}, nil
	}
	s, err := openHolding(ctx, env, store.IntakeLock, true)
	if err != nil {
		return func() {}, err
	}
	return func() { _ = s.Close() }, nil // nothing was written through it
}

// Backup writes the store, with the turns that hooks have reported, to a file or into a folder. It returns the file's path.
func Backup(ctx context.Context, env config.Env, path string, behind func(error)) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, absent := os.Stat(path)
	if absent == nil && info.IsDir() {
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
	case absent == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !store.IsFile(ctx, path)):
		return "", fmt.Errorf("%s exists and is no backup of baton's, so it is left as it is", path)
	}
	if err := CatchUp(ctx, env, Patience); err != nil {
		behind(err)
	}
	s, err := store.OpenPatiently(ctx, env)
	if err != nil {
		return "", err
	}
	return path, errors.Join(s.Backup(ctx, path), s.Close())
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
