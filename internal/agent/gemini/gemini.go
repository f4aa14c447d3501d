// Package gemini connects baton to Gemini CLI.
package gemini

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/config"
)

const (
	name = "gemini-cli"
	// logEnding is that of a change log, and documentEnding that of an older session, which is one object.
	logEnding, documentEnding = ".jsonl", ".json"
	chatsFolder               = "chats"
)

// Agent is Gemini CLI.
type Agent struct{}

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) {
	if strings.HasSuffix(path, documentEnding) {
		return probeDocument(path)
	}
	return jsonl.Probe(path, isHeader)
}

func isHeader(record gjson.Result) bool {
	return record.Get("sessionId").Str != "" && record.Get("projectHash").Exists()
}

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	p := &parser{path: path}
	if strings.HasSuffix(path, documentEnding) {
		return p.readDocument(emit)
	}
	return jsonl.Read(ctx, path, cursor, p, emit)
}

// Present implements [agent.Finder].
func (Agent) Present(env config.Env) bool { return agent.Installed(folder(env), "gemini") }

// Transcripts implements [agent.Finder]. A resumed document has a twin, with the same ids.
func (Agent) Transcripts(env config.Env) []string {
	var paths []string
	for _, project := range agent.PathsIn(filepath.Join(folder(env), "tmp")) {
		paths = append(paths, agent.FilesUnder(filepath.Join(project, chatsFolder), logEnding, documentEnding)...)
	}
	return paths
}

// Near implements [agent.Finder].
func (Agent) Near(env config.Env, dir string, _ time.Time) (paths []string) {
	for _, project := range projectFolders(env, dir) {
		paths = append(paths, agent.FilesIn(filepath.Join(project, chatsFolder), logEnding, documentEnding)...)
	}
	return paths
}

// MemoryFiles implements [agent.Keeper].
func (Agent) MemoryFiles(env config.Env, root string) (files []agent.MemoryFile) {
	if root == "" {
		return nil
	}
	for _, project := range projectFolders(env, root) {
		files = append(files, agent.MemoryFile{Path: filepath.Join(project, "memory", "MEMORY.md")})
	}
	return files
}

// projectFolders returns where a folder's sessions may be filed: under its hash, or a short name for it.
func projectFolders(env config.Env, dir string) []string {
	folders := []string{filepath.Join(folder(env), "tmp", hashOf(dir))}
	for root, short := range registry(folder(env)) {
		if strings.EqualFold(root, dir) { // on Windows they are kept in lower case
			folders = append(folders, filepath.Join(folder(env), "tmp", short))
		}
	}
	return folders
}

// Subagents implements [agent.Finder]. They are in a folder named for the session, of
// whose id the transcript's name has the start.
func (Agent) Subagents(transcript string) []string {
	stem := strings.TrimSuffix(filepath.Base(transcript), filepath.Ext(transcript))
	if !strings.HasPrefix(stem, "session-") {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(transcript))
	var paths []string
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), stem[strings.LastIndex(stem, "-")+1:]) {
			paths = append(paths, agent.FilesIn(filepath.Join(filepath.Dir(transcript), entry.Name()), logEnding, documentEnding)...)
		}
	}
	return paths
}

// Caller implements [agent.Program]. Only hooks are told the session.
func (Agent) Caller(getenv func(string) string) agent.Caller {
	return agent.Caller{Shell: getenv("GEMINI_CLI") != ""}
}

// Launch implements [agent.Program]. A bare @, even inside a word, would have the file that it names read into the prompt.
func (Agent) Launch(prompt string) []string {
	return []string{"gemini", "--prompt-interactive", strings.ReplaceAll(prompt, "@", `\@`)}
}

func folder(env config.Env) string {
	return filepath.Join(env.Folder("GEMINI_CLI_HOME", "~"), ".gemini")
}
