// Package safefile writes files so that a reader sees the old content or the
// new, never a part. What it creates only the user can read.
package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// The modes of everything that baton creates.
const (
	FileMode   fs.FileMode = 0o600
	FolderMode fs.FileMode = 0o700
)

// TempSuffix ends the name of a file that is still being written.
const TempSuffix = ".tmp"

// Write replaces path without waiting for the disk. It suits files that can be
// made again.
func Write(path string, data []byte) error {
	return replace(path, data, FileMode, false, nil)
}

// WriteDurably replaces path and returns once the change would survive a power
// cut. It writes through a symbolic link, and keeps the mode of an existing file.
func WriteDurably(path string, data []byte, mode fs.FileMode) error {
	return writeDurably(path, data, mode, nil)
}

// ErrChanged is returned by [Swap] for a file that is no longer as it was.
var ErrChanged = errors.New("the file was changed meanwhile")

// Swap is like [WriteDurably] for a file that a person may be editing. It does
// nothing unless path still holds old at the last moment.
func Swap(path string, old, data []byte) error {
	return writeDurably(path, data, FileMode, func() error {
		current, err := Read(path)
		if err == nil && !bytes.Equal(current, old) {
			return ErrChanged
		}
		return err
	})
}

func writeDurably(path string, data []byte, mode fs.FileMode, check func() error) error {
	path = followLinks(path)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := replace(path, data, mode, true, check); err != nil {
		return err
	}
	flushFolderOf(path)
	return nil
}

func flushFolderOf(path string) {
	_ = flush(filepath.Dir(path), os.O_RDONLY) // some systems cannot, and the rename is done either way
}

func tempFor(path string) string {
	return path + "." + strconv.FormatUint(rand.Uint64(), 36) + TempSuffix
}

// followLinks returns the file that path leads to, even if that does not exist yet.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}

// Open opens path with flag, creating it and its folder if they are missing.
func Open(path string, flag int) (*os.File, error) {
	f, err := os.OpenFile(path, flag|os.O_CREATE, FileMode)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if err := os.MkdirAll(filepath.Dir(path), FolderMode); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flag|os.O_CREATE, FileMode)
}

// Largest bounds what is read at once. It is far above any file of settings or state.
const Largest = 64 << 20

// Read returns a file's content, or nil if there is no such file.
func Read(path string) ([]byte, error) {
	var data []byte
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.Size() > Largest:
		return nil, tooLarge(path)
	case !info.Mode().IsRegular() && followLinks(path) != os.DevNull:
		// A pipe may never open, and a device never end.
		return nil, fmt.Errorf("%s is not a regular file", path)
	default:
		data, err = os.ReadFile(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// ReadAll is like [Read] for a stream, which its error calls name.
func ReadAll(r io.Reader, name string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, Largest+1))
	if len(data) > Largest {
		return nil, tooLarge(name)
	}
	return data, err
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than %d MB, the most that baton reads at once", name, Largest>>20)
}

// Remove deletes a file, if there is one.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Append adds text to the end of path in one write.
func Append(path, text string) error {
	f, err := Open(path, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

func replace(path string, data []byte, mode fs.FileMode, durably bool, check func() error) error {
	temp := tempFor(path)
	f, err := Open(temp, os.O_WRONLY|os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && mode != FileMode {
		err = f.Chmod(mode)
	}
	if err == nil && durably {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil && check != nil {
		err = check()
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}
