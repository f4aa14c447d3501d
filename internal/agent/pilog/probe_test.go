package pilog_test

import (
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/pilog"
)

func TestEachFileHasOneWriter(t *testing.T) {
	const (
		header    = `{"type":"session","id":"s1","cwd":"/w"}` + "\n"
		workspace = `{"type":"session","id":"s1","cwd":"/h/.openclaw/workspace"}` + "\n"
		said      = `{"type":"message","message":{"role":"user","content":"Hi."}}` + "\n"
		sent      = `{"type":"message","message":{"role":"user","content":"Hi.","__openclaw":{}}}` + "\n"
	)
	for _, c := range []struct {
		path, text string
		want       pilog.Writer
	}{
		{"copy.jsonl", header + said, pilog.Pi},
		{"2026-09-21T14-00-00-000Z_s1.jsonl", workspace + said, pilog.Pi},
		{"agents/main/sessions/s1.jsonl", header + said, pilog.OpenClaw},
		{"s1.jsonl.reset.2026-09-21", header + said, pilog.OpenClaw},
		{"copy.jsonl", header + said + sent, pilog.OpenClaw},
		{"copy.jsonl", workspace + said, pilog.OpenClaw},
		{"copy.jsonl", said, pilog.OpenClaw},
	} {
		path := agenttest.Write(t, filepath.Join(t.TempDir(), c.path), c.text)
		for _, writer := range []pilog.Writer{pilog.Pi, pilog.OpenClaw} {
			if probe, err := pilog.Probe(path, writer); err != nil || probe.Recognised != (writer == c.want) {
				t.Errorf("%s, writer %d: got %+v, %v for:\n%s", c.path, writer, probe, err, c.text)
			}
		}
	}
}
