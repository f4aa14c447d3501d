package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/safefile"
)

func hashOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}

// registry returns the short name of each project, by its folder.
func registry(geminiFolder string) map[string]string {
	data, _ := safefile.Read(filepath.Join(geminiFolder, "projects.json")) // older versions have none
	names := map[string]string{}
	for root, short := range gjson.GetBytes(data, "projects").Map() {
		names[root] = short.Str
	}
	return names
}

// ownFolder returns the folder that Gemini CLI keeps for a transcript's project, or "" for a file from elsewhere.
func ownFolder(transcript string) string {
	for _, chats := range []string{filepath.Dir(transcript), filepath.Dir(filepath.Dir(transcript))} {
		if filepath.Base(chats) == chatsFolder {
			return filepath.Dir(chats)
		}
	}
	return ""
}

// projectOf returns the folder that a session ran in, of which its transcript has only a hash.
func projectOf(transcript, hash string) string {
	own := ownFolder(transcript)
	matches := func(dir string) bool { return hashOf(dir) == hash || hashOf(dir) == filepath.Base(own) }
	if own != "" {
		if root, err := safefile.Read(filepath.Join(own, ".project_root")); err == nil && len(root) > 0 {
			return strings.TrimSpace(string(root))
		}
		for root, short := range registry(filepath.Dir(filepath.Dir(own))) {
			if short == filepath.Base(own) || matches(root) {
				return root
			}
		}
	}
	if here, err := os.Getwd(); err == nil && matches(here) {
		return here
	}
	if mentioned := agent.MentionedFolder(transcript, matches); mentioned != "" {
		return mentioned
	}
	// Filed by itself, it stays out of the handoffs of whichever project the import is run in.
	return own
}
