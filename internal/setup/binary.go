package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Binary is the program that hooks will run.
type Binary struct {
	Path string
	// CopyOf is set when the running program is to be copied to Path.
	CopyOf string
}

// lastingBinary returns a path to this program that will still work after an
// upgrade, and after the Go build cache is emptied.
func lastingBinary(home config.Home) (Binary, error) {
	self, err := os.Executable()
	if err != nil {
		return Binary{}, err
	}
	if isBuiltByGoRun(self) {
		return Binary{Path: filepath.Join(home.Bin(), "baton"+filepath.Ext(self)), CopyOf: self}, nil
	}
	// A package manager's link on the PATH outlasts the versioned folder behind it.
	if link, err := exec.LookPath("baton"); err == nil && filepath.IsAbs(link) && sameFile(link, self) {
		return Binary{Path: link}, nil
	}
	return Binary{Path: self}, nil
}

// KeepBinary returns a lasting path to this program, copying it there if need be.
func KeepBinary(home config.Home) (string, error) {
	binary, err := lastingBinary(home)
	if err != nil {
		return "", err
	}
	return binary.Path, binary.install()
}

// isBuiltByGoRun knows the two places that go run starts a program from: its
// work folder, and its cache, wherever that is.
func isBuiltByGoRun(path string) bool {
	folder := filepath.Base(filepath.Dir(path))
	const cacheEntry = 64 + len("-d")
	return folder == "exe" && strings.Contains(path, "go-build") || len(folder) == cacheEntry && strings.HasSuffix(folder, "-d")
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (b Binary) install() error {
	if b.CopyOf == "" {
		return nil
	}
	program, err := os.ReadFile(b.CopyOf)
	if err != nil {
		return err
	}
	const executable = 0o700
	return safefile.WriteDurably(b.Path, program, executable)
}
