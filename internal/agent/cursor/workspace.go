package cursor

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/safefile"
)

// slugOf returns the name under which Cursor files a workspace: its letters and digits, with a dash for all between.
func slugOf(dir string) string {
	return strings.Join(strings.FieldsFunc(dir, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	}), "-")
}

// workspaceOf returns the folder that a session ran in, or "" for a file that is not in Cursor's own folder.
func workspaceOf(transcript string) string {
	own, _, filed := strings.Cut(transcript, string(filepath.Separator)+transcriptsFolder+string(filepath.Separator))
	if !filed {
		return ""
	}
	trust, _ := safefile.Read(filepath.Join(own, ".workspace-trusted")) // only the command line writes it
	slug := filepath.Base(own)
	if dir := cmp.Or(gjson.GetBytes(trust, "workspacePath").Str, existing(slug)); dir != "" {
		return dir
	}
	// Filed by itself, it stays out of the handoffs of whichever project the import is run in.
	return cmp.Or(agent.MentionedFolder(transcript, func(dir string) bool { return strings.EqualFold(slugOf(dir), slug) }), own)
}

// existing returns a folder of this machine that has the slug, or "".
func existing(slug string) string {
	if drive, rest, _ := strings.Cut(slug, "-"); runtime.GOOS == "windows" {
		return below(strings.ToUpper(drive)+`:\`, rest)
	}
	return below("/", slug)
}

// below tries each way to read the dashes of slug, as separators or as parts of a name.
func below(dir, slug string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path, own := filepath.Join(dir, entry.Name()), slugOf(entry.Name())
		rest, starts := strings.CutPrefix(slug, own+"-")
		switch {
		case entry.Type().IsRegular():
		case own == slug:
			return path
		case starts:
			if found := below(path, rest); found != "" {
				return found
			}
		}
	}
	return ""
}
