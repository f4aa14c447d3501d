package handoff

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// seal is on each file in the folder of handoffs, since that goes to a model as it is.
var seal = safefile.Seal{Before: "<!-- ", After: " -->\n"}

// unseal returns the text of a file, and whether it is as it was written. An older baton's has no hash.
func unseal(data []byte) (text string, sound bool) {
	if seal.IsOn(data) {
		return seal.Open(data)
	}
	whole := string(data)
	return whole, json.Valid(data) || strings.HasPrefix(whole, handoffTitle.opening) && utf8.Valid(data) && !strings.ContainsRune(whole, 0)
}

func readSealed(path string) (text string, sound bool) {
	data, _ := os.ReadFile(path) // nothing is not sound
	return unseal(data)
}

// DamagedCopies returns the paths of the saved handoffs that are not as they were written. None of them is served.
func DamagedCopies(home config.Home) (paths []string, err error) {
	err = filepath.WalkDir(home.Handoffs(), func(path string, entry fs.DirEntry, err error) error {
		// A file in the place of the folder would keep every copy from being saved.
		if kind := filepath.Ext(path); err == nil && (kind == ".md" || kind == ".json" || path == home.Handoffs() && entry.Type().IsRegular()) {
			var data []byte
			data, err = os.ReadFile(path)
			if _, sound := unseal(data); !sound && !errors.Is(err, fs.ErrNotExist) {
				paths, err = append(paths, path), nil
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // the worker has just removed it
		}
		return err
	})
	return paths, err
}
