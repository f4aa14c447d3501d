package spool

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

var seal = safefile.Seal{Before: "sum=", After: "&"}

var errDamaged = errors.New("it is no entry")

// read returns the fields of an entry that is as it was written.
func read(path string) (url.Values, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if _, sound := seal.Open(data); seal.IsOn(data) && !sound {
		return nil, errDamaged
	}
	fields, err := url.ParseQuery(string(data))
	if _, badTime := time.Parse(time.RFC3339Nano, fields.Get("time")); err != nil || badTime != nil || !fields.Has("agent") || !fields.Has("session") {
		return nil, errDamaged
	}
	return fields, nil
}

// Damaged returns the paths of what is in the spool and is no entry, such as one that a power cut left empty.
// [List] passes over them. Each only pointed to a transcript, which still has the turn.
func Damaged(home config.Home) (paths []string, err error) {
	files, err := os.ReadDir(home.Spool())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if info, gone := os.Stat(home.Spool()); gone == nil && !info.IsDir() {
		return []string{home.Spool()}, nil
	}
	for _, file := range files {
		// A hook is still writing the one, and the system leaves the other in any folder that is looked at.
		if strings.HasSuffix(file.Name(), safefile.TempSuffix) || strings.HasPrefix(file.Name(), ".") {
			continue
		}
		path := filepath.Join(home.Spool(), file.Name())
		if _, err := read(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// removeAbandoned deletes the unfinished files that are older than any hook can be.
func removeAbandoned(home config.Home) {
	files, _ := os.ReadDir(home.Spool()) // they do no harm, and wait for the next time
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), safefile.TempSuffix) {
			continue
		}
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(home.Spool(), file.Name()))
		}
	}
}
