package setup

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// record is what init has done.
type record struct {
	// Binary is the path that the hooks name.
	Binary string `json:"binary"`
	// Connected says since when each agent has had hooks.
	Connected map[string]time.Time `json:"connected"`
	// Created lists the settings files that did not exist before.
	Created []string `json:"created"`
	// Folders lists those that were made for them.
	Folders []string `json:"folders,omitempty"`
	// Blanks are the parts of each settings file that were there but empty.
	Blanks map[string]agent.Blanks `json:"blanks,omitempty"`
	// Copy is the copy of the binary that init made, if it made one.
	Copy string `json:"copy,omitempty"`
}

func readRecord(home config.Home) record {
	var r record
	if data, err := os.ReadFile(home.Installed()); err == nil {
		_ = json.Unmarshal(data, &r) // all of it is found out anew by the next init
	}
	if r.Connected == nil {
		r.Connected = map[string]time.Time{}
	}
	if r.Blanks == nil {
		r.Blanks = map[string]agent.Blanks{}
	}
	return r
}

func (r *record) save(home config.Home) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return safefile.WriteDurably(home.Installed(), data, safefile.FileMode)
}

// binary returns the path that the agents' settings should name.
func (r *record) binary(home config.Home) string {
	if r.Binary != "" {
		return r.Binary
	}
	lasting, _ := lastingBinary(home) // with no path, no setting matches
	return lasting.Path
}

// note records what it takes to undo an edit.
func (r *record) note(edit agent.Edit) {
	if edit.Before == nil {
		if !slices.Contains(r.Created, edit.Path) {
			r.Created = append(r.Created, edit.Path)
		}
		delete(r.Blanks, edit.Path)
		for folder := filepath.Dir(edit.Path); isMissing(folder) && !slices.Contains(r.Folders, folder); folder = filepath.Dir(folder) {
			r.Folders = append(r.Folders, folder)
		}
	}
	blanks := agent.Blanks{}
	maps.Copy(blanks, r.Blanks[edit.Path])
	maps.Copy(blanks, edit.Blanks)
	r.Blanks[edit.Path] = blanks
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return os.IsNotExist(err)
}

// removeCopy deletes baton's copy of itself and no more: the folder may be the user's own.
func (r *record) removeCopy() {
	if r.Copy != "" {
		_ = os.Remove(r.Copy) // Windows cannot delete a running program
		_ = os.Remove(filepath.Dir(r.Copy))
	}
}

// ConnectedAt returns since when an agent has had hooks, or the zero time.
func ConnectedAt(home config.Home, agentName string) time.Time {
	return readRecord(home).Connected[agentName]
}
