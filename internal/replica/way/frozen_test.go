package way

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// testdata/v1 has a folder that a laptop wrote, and the throwaway keys of a desktop that it had admitted. It is never to be made again.
func TestAFolderOfVersion1IsStillRead(t *testing.T) {
	home, folder := config.Home(t.TempDir()), t.TempDir()
	err := errors.Join(os.CopyFS(folder, os.DirFS("testdata/v1/folder")), os.CopyFS(home.Sync(), os.DirFS("testdata/v1/desktop")))
	if err != nil {
		t.Fatal(err)
	}
	r, err := replica.Open(t.Context(), config.Env{Home: home, Getenv: func(string) string { return "" }}, func(_ context.Context, work func() error) error { return work() })
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	// The desktop's own first link, in the folder, is what makes it trust the laptop.
	if err := syncFolder(t.Context(), r, folder); err != nil || len(r.Tally.Refused) > 0 {
		t.Fatal(err, r.Tally.Refused)
	}
	memories, memoriesErr := r.Store.Memories(t.Context(), store.Everywhere(), "")
	reports, err := r.Store.AllReported(t.Context())
	if err = errors.Join(memoriesErr, err); err != nil || len(reports) != 2 || len(memories) != 1 ||
		memories[0].Text != "Use pnpm for installs." || memories[0].Device != "laptop" {
		t.Errorf("got %+v and %+v: %v", memories, reports, err)
	}
}

func TestALinkIsWrittenAsInVersion1(t *testing.T) {
	d := replica.Device{Seed: bytes.Repeat([]byte{7}, 32)}
	l := stream.Link{Stream: string(d.Key()) + ".AAAAAAAAAA", Number: 1, Kind: "memory", Project: "p", Payloads: []string{`{"salt":"a"}`, `{"salt":"b"}`}}
	l.Sign(d.Private())
	l.Payloads[0] = ""
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	got, err := decoder.DecodeAll(stream.Parcel{From: d.Key(), Links: []stream.Link{l}}.Encode(), nil)
	want, _ := os.ReadFile(filepath.FromSlash("testdata/v1/parcel.jsonl"))
	if err = errors.Join(err, l.Verify()); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v, and the parcel is:\n%s", err, got)
	}
	encoder, _ := zstd.NewWriter(nil)
	later := strings.Replace(string(want), `"version":1`, `"version":2`, 1)
	if _, err := stream.Decode(encoder.EncodeAll([]byte(later), nil)); !errors.Is(err, stream.ErrNewer) {
		t.Errorf("a later version: %v", err)
	}
}
