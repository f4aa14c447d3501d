package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/baton/baton/internal/config"
)

// Stamp tells, without opening the store, whether anyone has written to it: it is equal to
// one from [NewStamp] only if nobody has since. It is empty where the files cannot say.
func Stamp(env config.Env) string {
	path := env.Home.Database()
	// A write is in the log until it is in the file, so the log is looked at first.
	if log, err := os.Stat(path + "-wal"); env.DatabaseURL() != "" || !errors.Is(err, fs.ErrNotExist) && (err != nil || log.Size() > 0) {
		return ""
	}
	info, err := os.Stat(path)
	// A file system that keeps whole seconds could give two stamps one time.
	if err != nil || info.ModTime().Nanosecond()%int(time.Millisecond) == 0 {
		return ""
	}
	return fmt.Sprint(Version, info.Size(), info.ModTime().UnixNano())
}

// NewStamp is to be called before the store is read. File times go in ticks, and a write within
// the tick of the last would not show, so it sets the file's time back by a second.
func NewStamp(env config.Env) string {
	if env.DatabaseURL() != "" || os.Chtimes(env.Home.Database(), time.Time{}, time.Now().Add(-time.Second)) != nil {
		return ""
	}
	return Stamp(env)
}
