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
			if kind, rest, ok := strings.Cut(line[1:], ` "`); ok && strings.EqualFold(kind, "remote") {
				section, _, _ = strings.Cut(rest, `"`)
			}
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		if section == "" || !strings.EqualFold(strings.TrimSpace(key), "url") {
			continue
		}
		if name == "" || (section == "origin" && name != "origin") {
			name, url = section, configValue(value)
		}
	}
	return name, url
}

// configValue drops a value's quotes, or else the comment after it.
func configValue(value string) string {
	value = strings.TrimSpace(value)
	if quoted, ok := strings.CutPrefix(value, `"`); ok {
		value, _, _ = strings.Cut(quoted, `"`)
	} else if i := strings.IndexAny(value, "#;"); i >= 0 {
		value = strings.TrimSpace(value[:i])
	}
	return strings.ReplaceAll(value, `\\`, `\`)
}

// normalise spells a remote as host/path, with no scheme, credentials or port,
// so that its ssh and https forms agree. A local path is returned as it is.
func normalise(url string) (name string, remote bool) {
	scheme, rest, hasScheme := strings.Cut(WithoutCredentials(url), "://")
	if scheme == "file" {
		return strings.TrimSuffix(rest, "/.git"), false
	}
	var host, path string
	if hasScheme {
		host, path, _ = strings.Cut(rest, "/")
		if port := strings.LastIndex(host, ":"); port > strings.LastIndex(host, "]") {
			host = host[:port]
		}
	} else {
		// The colons of an IPv6 address are inside brackets.
		address := strings.Index(url, "]:") + 1
		colon := address + strings.Index(url[address:], ":")
		const drive = 1
		if colon <= drive || strings.ContainsAny(url[:colon], `/\`) {
			return strings.TrimSuffix(url, "/.git"), false
		}
		host, path = url[strings.LastIndex(url[:colon], "@")+1:colon], url[colon+1:]
	}
	path, _, _ = strings.Cut(strings.ToLower(path), "?")
	path = strings.Trim(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	// Some forges take ssh at a name of its own, and Azure spells the path differently there.
	for _, prefix := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(strings.ToLower(host), prefix)
	}
	if host == "dev.azure.com" {
		path = strings.Replace(strings.TrimPrefix(path, "v3/"), "/_git/", "/", 1)
	}
	return host + "/" + path, true
}

// WithoutCredentials drops the "user:password@" after a remote's scheme. A password may hold a slash, and a path an @.
func WithoutCredentials(url string) string {
	scheme, address, hasScheme := strings.Cut(url, "://")
	if !hasScheme || scheme == "file" {
		return url
	}
	authority, _, _ := strings.Cut(address, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		address = address[at+1:]
	} else if _, port, _ := strings.Cut(authority, ":"); strings.Trim(port, "0123456789") != "" && !strings.HasPrefix(authority, "[") {
		address = address[strings.Index(address, "@")+1:]
	}
	return scheme + "://" + address
}
