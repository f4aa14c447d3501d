//go:build !windows

package safefile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/safefile"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, path string, mode fs.FileMode, content string) {
	t.Helper()
	info, err := os.Lstat(path)
	check(t, err)
	if data, _ := os.ReadFile(path); info.Mode() != mode || string(data) != content {
		t.Errorf("%s is %v %q, want %v %q", path, info.Mode(), data, mode, content)
	}
}

func TestOnlyTheUserCanReadWhatIsCreated(t *testing.T) {
	dir := t.TempDir()
	check(t, safefile.Write(dir+"/a/written", []byte("one")))
	check(t, safefile.Append(dir+"/b/appended", "one"))
	check(t, safefile.Append(dir+"/b/appended", "two"))
	expect(t, dir+"/a", fs.ModeDir|0o700, "")
	expect(t, dir+"/a/written", 0o600, "one")
	expect(t, dir+"/b/appended", 0o600, "onetwo")
}

func TestADurableWriteGoesThroughLinksAndKeepsTheMode(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Symlink("second", dir+"/first"))
	check(t, os.Symlink("not yet there", dir+"/second"))
	check(t, safefile.WriteDurably(dir+"/first", []byte("one"), 0o664))
	check(t, safefile.WriteDurably(dir+"/first", []byte("two"), 0o600))
	expect(t, dir+"/not yet there", 0o664, "two")
}

func TestAFailedWriteLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Mkdir(dir+"/folder", 0o700))
	err := safefile.Write(dir+"/folder", []byte("one"))
	if left, _ := filepath.Glob(dir + "/*" + safefile.TempSuffix); err == nil || len(left) > 0 {
		t.Errorf("got %v, and left %q", err, left)
	}
}
