package project

import (
	"os"
	"strings"
)

// readRemote returns the remote "origin" of a git config file, or else its first.
func readRemote(configFile string) (name, url string) {
	data, _ := os.ReadFile(configFile)
	section := ""
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section = ""
			if rest, ok := strings.CutPrefix(line, `[remote "`); ok {
				section, _, _ = strings.Cut(rest, `"`)
			}
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		if section == "" || !strings.EqualFold(strings.TrimSpace(key), "url") {
			continue
		}
		if name == "" || (section == "origin" && name != "origin") {
			name, url = section, strings.Trim(strings.TrimSpace(value), `"`)
		}
	}
	return name, url
}

// normalise spells a remote as host/path, with no scheme, credentials or port,
// so that its ssh and https forms agree. A local path is returned as it is.
func normalise(url string) (name string, remote bool) {
	var host, path string
	scheme, rest, hasScheme := strings.Cut(url, "://")
	switch {
	case scheme == "file":
		return strings.TrimSuffix(rest, "/.git"), false
	case hasScheme:
		host, path, _ = strings.Cut(rest, "/")
	default:
		var found bool
		host, path, found = strings.Cut(url, ":")
		const drive = 1
		if !found || len(host) <= drive || strings.ContainsAny(host, `/\`) {
			return strings.TrimSuffix(url, "/.git"), false
		}
	}
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	path, _, _ = strings.Cut(path[strings.LastIndex(path, "@")+1:], "?")
	path = strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	return strings.ToLower(host + "/" + path), true
}
