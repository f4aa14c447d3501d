package store

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Version is the number of the last migration.
const Version = 11

// ErrOutdated is returned by [OpenReadOnly] for a store that [Open] has yet to migrate.
var ErrOutdated = errors.New("it is from an older baton")

func (r Reader) version(ctx context.Context) (int, error) { return r.engine.version(ctx, r) }

func checkVersion(version int) error {
	switch {
	case version < 0:
		return damagef("its format is given as %d", version)
	case version > Version:
		return fmt.Errorf("its format is version %d and this baton knows up to %d; upgrade baton", version, Version)
	case version < Version:
		return fmt.Errorf("%w; baton import brings it up to date", ErrOutdated)
	}
	return nil
}

func (s *Store) migrate(ctx context.Context) error { return s.migrateTo(ctx, Version) }

func (s *Store) migrateTo(ctx context.Context, target int) error {
	version, err := s.version(ctx)
	if err != nil {
		return err
	}
	if version >= Version || version < 0 {
		return checkVersion(version)
	}
	if err := s.engine.prepare(ctx, s.Reader); err != nil {
		return err
	}
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	return s.transact(ctx, func(tx *Tx) error {
		// Another process may have got here first.
		version, err := tx.version(ctx)
		if err != nil || version >= Version {
			return cmp.Or(err, checkVersion(version))
		}
		if err := s.backUpFormat(ctx, version); err != nil {
			return err
		}
		for i, file := range files[version:target] {
			script, err := migrations.ReadFile("migrations/" + file.Name())
			if err == nil {
				err = tx.exec(ctx, s.engine.migration(version+i+1, file.Name(), string(script)))
			}
			if err != nil {
				return fmt.Errorf("migration %s: %w", file.Name(), err)
			}
		}
		return nil
	})
}
