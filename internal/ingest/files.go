package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
)

// File is a transcript, and the reader for it.
type File struct {
	Reader agent.Reader
	Path   string
}

func filesOf(reader agent.Reader, paths ...string) []File {
	var files []File
	for _, path := range paths {
		if path != "" {
			files = append(files, File{Reader: reader, Path: path})
		}
	}
	return files
}

// Discover returns the transcripts of every agent on this machine.
func Discover(env config.Env) []File {
	var files []File
	for _, host := range all.Hosts() {
		files = append(files, filesOf(host, host.Transcripts(env)...)...)
	}
	return files
}

// Detect returns the transcripts in a folder, or a file and its subagents. In a
// folder, files of other kinds are passed over.
func Detect(path string) ([]File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	full, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	full = project.RealPath(full)
	if info.IsDir() {
		return detectUnder(path, full)
	}
	reader, err := recognise(full)
	if err != nil {
		return nil, err
	}
	if reader == nil {
		return nil, fmt.Errorf("%s is not a transcript: %s", path, whyNot(full))
	}
	files := filesOf(reader, full)
	if finder, ok := reader.(agent.Finder); ok {
		files = append(files, filesOf(reader, finder.Subagents(full)...)...)
	}
	return files, nil
}

func detectUnder(name, folder string) ([]File, error) {
	var files []File
	var failures []error
	for _, path := range agent.FilesUnder(folder, "") {
		if !mayBeTranscript(path) {
			continue
		}
		reader, err := recognise(path)
		if failures = append(failures, err); reader != nil {
			files = append(files, File{Reader: reader, Path: path})
		}
	}
	if len(files) == 0 {
		failures = append(failures, fmt.Errorf("%s holds no transcripts: baton looks for JSON Lines, JSON and SQLite files in a format that it knows", name))
	}
	return files, errors.Join(failures...)
}

func mayBeTranscript(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	switch filepath.Ext(name) {
	case ".jsonl", ".ndjson", ".zst", ".db", ".sqlite", ".sqlite3":
		return true
	case ".json", ".txt":
		return !strings.Contains(path, "node_modules")
	}
	// A retired transcript has the reason and the time after its name.
	return strings.Contains(name, ".jsonl.reset.") || strings.Contains(name, ".jsonl.deleted.")
}

func recognise(path string) (agent.Reader, error) {
	for _, reader := range all.Readers() {
		if probe, err := reader.Probe(path); err != nil {
			return nil, err
		} else if probe.Recognised {
			return reader, nil
		}
	}
	return nil, nil
}

// whyNot says what a file that no reader knows looks like.
func whyNot(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	start = bytes.TrimSpace(bytes.TrimPrefix(start, []byte("\ufeff")))
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	switch {
	case len(start) == 0:
		return "it is empty"
	case livedb.Is(path):
		return "it is an SQLite database, with the tables of no agent that this baton knows"
	case bytes.IndexByte(start, 0) >= 0:
		return "it is a binary file"
	case start[0] == '[' || string(bytes.TrimSpace(firstLine)) == "{":
		return "it is one JSON document, in no agent's format; the generic format is JSON Lines, with one record a line"
	case start[0] == '{':
		return `its records are in no agent's format, and lack the "session", "role" and "text" of the generic one`
	default:
		return "it is text, and not JSON Lines"
	}
}
