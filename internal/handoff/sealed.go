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
	"github.com/baton/baton/session"
)

// A file in the folder of handoffs goes to a model as it is, so it starts with a hash of the rest.

const sealOpens = "<!-- "

func seal(text string) []byte { return []byte(sealOpens + session.Hash(text) + " -->\n" + text) }

// unseal returns the text of a file, and whether it is as it was written. An older baton's has no hash.
func unseal(data []byte) (text string, sound bool) {
	whole := string(data)
	if _, text, _ = strings.Cut(whole, "\n"); strings.HasPrefix(whole, sealOpens) {
		return text, string(seal(text)) == whole
	}
	return whole, json.Valid(data) || strings.HasPrefix(whole, handoffTitle.opening) && utf8.Valid(data) && !strings.ContainsRune(whole, 0)
}

func readSealed(path string) (text string, sound bool) {
	data, _ := os.ReadFile(path) // nothing is not sound
	return unseal(data)
}

// DamagedCopies returns the paths of the saved handoffs that are not as they were written. None of them is served.
func DamagedCopies(home config.Home) (paths []string, err error) {
	err = filepath.WalkDir(home.Handoffs(), func(path string, _ fs.DirEntry, err error) error {
		if kind := filepath.Ext(path); err == nil && (kind == ".md" || kind == ".json") {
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
