package solution

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// Usual returns the folder that a checkout's docs are in, unless the user has named another.
func Usual(root string) string { return filepath.Join(root, "docs", "solutions") }

// Record is what this machine knows of a library. Beyond the folder's name it has only hashes.
type Record struct {
	Dir string `json:"dir"`
	// Project is the key of the one that the library was written from.
	Project string    `json:"project"`
	Written time.Time `json:"written"`
	// Retained says what each Hindsight bank has been sent of each doc.
	Retained map[string]Retention `json:"retained,omitempty"`
	// Declined lists the suggestions that the user never wants to see again.
	Declined []string `json:"declined,omitempty"`
}

// Retention is a doc's text as it was sent.
type Retention struct {
	Sum string `json:"sum"`
	// Operation is set until the server has been seen to finish with it.
	Operation string `json:"operation,omitempty"`
}

func recordPath(home config.Home, dir string) string {
	return filepath.Join(home.Retro(), session.Hash(dir)+".json")
}

// RecordOf returns the record of a folder. A damaged one is as good as none: docs are then sent again.
func RecordOf(home config.Home, dir string) Record {
	r := readRecord(recordPath(home, dir))
	if r.Dir = dir; r.Retained == nil {
		r.Retained = map[string]Retention{}
	}
	return r
}

func readRecord(path string) (r Record) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &r) != nil {
		return Record{}
	}
	return r
}

// Save writes the record.
func (r Record) Save(home config.Home) error {
	data, err := json.Marshal(r)
	return errors.Join(err, safefile.Write(recordPath(home, r.Dir), data))
}

// Remove deletes the record, and leaves the docs.
func (r Record) Remove(home config.Home) error { return safefile.Remove(recordPath(home, r.Dir)) }

// Records returns those of every library that has been written on this machine.
func Records(home config.Home) (records []Record) {
	entries, _ := os.ReadDir(home.Retro()) // there may be none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if r := readRecord(filepath.Join(home.Retro(), entry.Name())); r.Dir != "" {
			records = append(records, r)
		}
	}
	return records
}

// Folders returns the libraries of a checkout, and those that were written from the projects that count.
func Folders(home config.Home, root string, counts func(project string) bool) (dirs []string) {
	if root != "" {
		dirs = append(dirs, Usual(root))
	}
	for _, r := range Records(home) {
		if counts(r.Project) && !slices.Contains(dirs, r.Dir) {
			dirs = append(dirs, r.Dir)
		}
	}
	return dirs
}

// Find returns the wanted docs of some folders, once each if several checkouts have them. What cannot be read is passed over.
func Find(dirs []string, wanted func(text string) bool) (docs []*Doc) {
	for _, dir := range dirs {
		l, _ := Load(dir, wanted)
		for _, d := range l.Docs {
			if !slices.ContainsFunc(docs, func(other *Doc) bool { return other.Name == d.Name && other.ID == d.ID }) {
				docs = append(docs, d)
			}
		}
	}
	return docs
}
