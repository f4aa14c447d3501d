package codex_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/codex"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

func TestReader(t *testing.T) { agenttest.Run(t, codex.Agent{}) }

func FuzzReader(f *testing.F) { agenttest.Fuzz(f, codex.Agent{}) }

const (
	fixture = "testdata/code-mode.jsonl"
	rollout = "rollout-2026-03-02T10-00-00-019c0000-0010-7000-8000-000000000000.jsonl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := safefile.Write(path, data); err != nil {
		t.Fatal(err)
	}
	return filepath.Clean(path)
}

func TestATornHeaderCostsNoMessages(t *testing.T) {
	header, rest, _ := strings.Cut(string(must(os.ReadFile(fixture))), "\n")
	got := agenttest.Read(t, codex.Agent{}, write(t, filepath.Join(t.TempDir(), rollout), []byte(header[:40]+"\n"+rest)))
	want := agenttest.Read(t, codex.Agent{}, fixture)
	if got.Skipped != 1 || len(got.Events()) != len(want.Events()) || got.Sessions[0].Session.Key != want.Sessions[0].Session.Key {
		t.Errorf("got %d skipped, and:\n%s\nwant the events of:\n%s", got.Skipped, got, want)
	}
}

func TestACompressedFileThatIsCutShortGivesWhatItHas(t *testing.T) {
	encoder := must(zstd.NewWriter(nil))
	frame := encoder.EncodeAll(must(os.ReadFile(fixture)), nil)
	path := write(t, filepath.Join(t.TempDir(), rollout+".zst"), slices.Concat(frame, frame[:len(frame)/2]))
	var got agenttest.Reading
	err := codex.Agent{}.Read(t.Context(), path, nil, got.Add)
	if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), path) {
		t.Errorf("error = %v", err)
	}
	if want := agenttest.Read(t, codex.Agent{}, fixture); got.String() != want.String() {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}

func TestTheCursorHoldsNoSecret(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	header, _, _ := strings.Cut(string(must(os.ReadFile(fixture))), "\n")
	header = strings.NewReplacer("kiln", token, "main", token).Replace(header)
	cursor := agenttest.Read(t, codex.Agent{}, write(t, filepath.Join(t.TempDir(), rollout), []byte(header))).Cursor
	if bytes.Contains(cursor, []byte(token)) || bytes.Contains(cursor, []byte("hunter2")) {
		t.Errorf("cursor = %s", cursor)
	}
}

func TestALogWithIdsAndTimesIsNoRollout(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "log.jsonl"), []byte(`{"id":"5b1e0000-0000-4000-8000-000000000000","timestamp":"2026-03-02T10:00:00Z"}`))
	if must(codex.Agent{}.Probe(path)).Recognised {
		t.Error("it was recognised")
	}
}

func envAt(dir string) config.Env {
	return config.Env{Getenv: func(name string) string { return map[string]string{"CODEX_HOME": dir}[name] }}
}

func TestArchivedAndCompressedRolloutsAreFound(t *testing.T) {
	dir := t.TempDir()
	yesterday := write(t, dir+"/sessions/2026/02/28/"+rollout, nil)
	archived := write(t, dir+"/archived_sessions/"+rollout+".zst", nil)
	write(t, dir+"/history.jsonl", nil)
	if got := (codex.Agent{}).Transcripts(envAt(dir)); !slices.Equal(got, []string{yesterday, archived}) {
		t.Errorf("Transcripts = %q", got)
	}
	if got := (codex.Agent{}).Near(envAt(dir), "/w/kiln", time.Date(2026, 3, 1, 0, 5, 0, 0, time.UTC)); !slices.Equal(got, []string{yesterday}) {
		t.Errorf("Near = %q", got)
	}
}
