package pilog

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/safefile"
)

// Writer is a program that writes the format.
type Writer int

// The writers.
const (
	Pi Writer = iota
	OpenClaw
)

// Probe implements [agent.Reader.Probe] for one writer. No file is recognised for both.
func Probe(path string, writer Writer) (agent.Probe, error) {
	headed := false
	probe, err := jsonl.Probe(path, func(record gjson.Result) bool {
		kind := record.Get("type").Str
		headed = kind == "session" && record.Get("id").Exists() && record.Get("cwd").Exists()
		return headed || kind == "message" && record.Get("message.role").Exists()
	})
	probe.Recognised = probe.Recognised && writerOf(path, headed) == writer
	return probe, err
}

// writerOf goes by a file's place, then by its name, and for one that was copied and renamed by its records.
func writerOf(path string, headed bool) Writer {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if filepath.Base(folder) == "sessions" && filepath.Base(filepath.Dir(filepath.Dir(folder))) == "agents" {
		return OpenClaw
	}
	if safefile.Exists(filepath.Join(folder, "sessions.json")) || IsRetired(path) {
		return OpenClaw
	}
	if _, named := IDInName(name); named {
		return Pi
	}
	// A file that is moved during a turn makes OpenClaw begin one with no header.
	if marked, _ := jsonl.Probe(path, hasOpenClawsMark); marked.Recognised || !headed {
		return OpenClaw
	}
	return Pi
}

// IDInName returns the session's id from a path that ends as pi's do, in TIME_ID.jsonl.
func IDInName(path string) (string, bool) {
	stamp, rest, _ := strings.Cut(path[strings.LastIndexAny(path, `/\`)+1:], "_")
	day, _, _ := strings.Cut(stamp, "T")
	if _, err := time.Parse(time.DateOnly, day); err != nil || rest == "" {
		return "", false
	}
	return strings.TrimSuffix(rest, ".jsonl"), true
}

func hasOpenClawsMark(record gjson.Result) bool {
	custom := record.Get("customType").Str
	return custom == "model-snapshot" || strings.HasPrefix(custom, "openclaw") ||
		strings.Contains(record.Get("cwd").Str, ".openclaw") ||
		record.Get("message.__openclaw").Exists() || record.Get("message.provider").Str == "openclaw" ||
		record.Get("message.role").Str == "user" && strings.Contains(jsonl.Text(record.Get("message.content")), "(untrusted metadata):\n```json")
}

// IsRetired reports whether a file is named as one that OpenClaw has put away.
func IsRetired(path string) bool {
	name := filepath.Base(path)
	return strings.Contains(name, ".jsonl.reset.") || strings.Contains(name, ".jsonl.deleted.")
}
