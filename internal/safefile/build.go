package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Build is like [WriteDurably], for a file that something else writes: fill is given an empty
// one beside path. What an earlier build left when it was killed is removed first.
func Build(path string, fill func(temp string) error) error {
	path = followLinks(path)
	if err := removeBuilds(path); err != nil {
		return err
	}
	temp := tempFor(path)
	if err := Append(temp, ""); err != nil {
		// The user knows nothing of the temporary name.
		return fmt.Errorf("%s cannot be written: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	err := fill(temp)
	if err == nil {
		err = flush(temp, os.O_RDWR)
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return errors.Join(err, removeBuilds(path))
	}
	flushFolderOf(path)
	return nil
}

// removeBuilds also finds the files that SQLite names after one that it writes.
func removeBuilds(path string) (err error) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // creating the file meets the same error
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), filepath.Base(path)+".")
		number, _, temporary := strings.Cut(rest, TempSuffix)
		if _, notOurs := strconv.ParseUint(number, 36, 64); ours && temporary && notOurs == nil && len(number) > 8 {
			err = errors.Join(err, Remove(filepath.Join(filepath.Dir(path), entry.Name())))
		}
	}
	return err
}

func flush(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
