package forget

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// AgentFiles says what is outside baton's reach: it never changes an agent's own files.
type AgentFiles struct {
	// StillIn lists the files that were read, and have what is forgotten.
	StillIn []string `json:"still_in"`
	// Unchecked lists those that may have it, and could not be read.
	Unchecked []string `json:"unchecked"`
}

func (sv *survey) agentFiles(ctx context.Context, env config.Env) (AgentFiles, error) {
	files := AgentFiles{StillIn: []string{}, Unchecked: []string{}}
	suspects, err := sv.suspects(ctx, env)
	if err != nil {
		return files, err
	}
	isLost, err := sv.lostParts(ctx)
	if err != nil {
		return files, err
	}
	for _, path := range slices.Sorted(maps.Keys(suspects)) {
		var holds bool
		var err error
		reader := suspects[path]
		if sv.secrets != nil {
			// Readers pass over much, such as a model's reasoning, and redact the rest.
			holds, err = sv.fileHolds(ctx, path)
		}
		// A database may have split the text between pages, or keep it in its write-ahead log.
		if !holds && err == nil && reader != nil && (sv.secrets == nil || livedb.Is(path)) {
			holds, err = ingest.File{Reader: reader, Path: path}.Has(ctx, isLost)
		}
		if holds {
			files.StillIn = append(files.StillIn, sv.secrets.Text(path))
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			files.Unchecked = append(files.Unchecked, sv.secrets.Text(path))
		}
	}
	return files, ctx.Err()
}

// suspects returns the files that may hold what is forgotten, each with its reader if it is a transcript.
func (sv *survey) suspects(ctx context.Context, env config.Env) (map[string]agent.Reader, error) {
	readers := map[string]agent.Reader{}
	for _, reader := range all.Readers() {
		readers[reader.Name()] = reader
	}
	suspects := map[string]agent.Reader{}
	add := func(path string, reader agent.Reader) {
		if path == "" {
			return
		}
		if path = project.RealPath(path); suspects[path] == nil {
			suspects[path] = reader
		}
	}
	// A retired transcript has the reason and the time after its name.
	stems := map[string]bool{}
	stemOf := func(path string) string {
		stem, _, _ := strings.Cut(path, ".jsonl")
		return stem
	}
	for _, l := range sv.losses {
		add(l.Transcript, readers[l.Agent])
		stems[stemOf(l.Transcript)] = true
	}
	read, err := sv.TranscriptsRead(ctx)
	for _, t := range read {
		if sv.secrets != nil || stems[stemOf(t.Path)] {
			add(t.Path, readers[t.Agent])
		}
	}
	if err != nil || sv.secrets == nil {
		return suspects, err
	}
	for _, m := range sv.memories {
		for _, source := range m.Sources {
			add(source.File, nil)
		}
	}
	for _, host := range all.Hosts() {
		if copier, ok := host.(agent.Copier); ok {
			for _, path := range copier.SideFiles(env) {
				add(path, nil)
			}
		}
	}
	for _, f := range ingest.Discover(env) {
		add(f.Path, f.Reader)
	}
	return suspects, nil
}

// lostParts returns a test for whether a part of a transcript has anything that goes.
func (sv *survey) lostParts(ctx context.Context) (func(*agent.Part) bool, error) {
	lost := map[store.Tombstone]bool{}
	for _, l := range sv.losses {
		tombstones, err := sv.TombstonesOf(ctx, l.Record)
		if err != nil {
			return nil, err
		}
		for seq, t := range tombstones {
			lost[t] = l.whole || l.erased[seq]
		}
	}
	return func(part *agent.Part) bool {
		return slices.ContainsFunc(part.Events, func(e session.Event) bool {
			return lost[store.EventTombstone(part.Session.Key, e)] || sv.holds(&e)
		})
	}, nil
}

// fileHolds looks for the secrets in a file's bytes, unpacked if it is compressed.
func (sv *survey) fileHolds(ctx context.Context, path string) (bool, error) {
	// The overlap has room for the longest secret, escaped.
	const piece, overlap = 4 << 20, 256 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(4); string(magic) == "\x28\xb5\x2f\xfd" {
		unpacked, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return false, err
		}
		defer unpacked.Close()
		content = unpacked
	}
	for tail := ""; ctx.Err() == nil; {
		var text strings.Builder
		text.WriteString(tail)
		n, err := io.Copy(&text, io.LimitReader(content, piece))
		if holds := sv.secrets.Holds(text.String()); holds || err != nil || n < piece {
			return holds, err
		}
		tail = text.String()[text.Len()-overlap:]
	}
	return false, ctx.Err()
}
