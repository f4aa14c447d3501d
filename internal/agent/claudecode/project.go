package claudecode

import (
	"path/filepath"
	"strconv"
	"unicode/utf16"

	"github.com/baton/baton/internal/config"
)

// projectFolder returns where the sessions that start in dir are filed. Claude Code works on
// UTF-16, as JavaScript does, and ends a name that it has to cut short with a hash of the path.
func projectFolder(env config.Env, dir string) string {
	const longest = 200
	var name []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		if hash = 31*hash + int32(unit); 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	if len(name) > longest {
		name = strconv.AppendInt(append(name[:longest], '-'), max(int64(hash), -int64(hash)), 36)
	}
	return filepath.Join(folder(env), "projects", string(name))
}
