package config

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// Policy says in which folders baton works.
type Policy struct {
	// Exclude comes from config.toml.
	Exclude []string
	// Only comes from init --repo. When it is empty, every folder is allowed.
	Only []string
}

// LoadPolicy reads the policy. Callers must capture nothing on an error: the
// part that could not be read may be an exclusion.
func LoadPolicy(env Env) (Policy, error) {
	s, err := LoadSettings(env)
	if err != nil {
		return Policy{}, err
	}
	var policy Policy
	for _, folder := range s.Exclude {
		// Taken as a name, a pattern would exclude nothing, and in silence.
		if strings.ContainsAny(folder, "*?") {
			return Policy{}, fmt.Errorf("%s: exclude: %q is a pattern; name a folder, which covers all below it", env.SettingsFile, folder)
		}
		folder = filepath.Clean(env.Expand(strings.TrimSpace(folder)))
		if !filepath.IsAbs(folder) {
			return Policy{}, fmt.Errorf("%s: exclude: %q must be a full path, or start with ~/", env.SettingsFile, folder)
		}
		policy.Exclude = append(policy.Exclude, folder)
		if target, err := filepath.EvalSymlinks(folder); err == nil && target != folder {
			policy.Exclude = append(policy.Exclude, target)
		}
	}
	only, err := safefile.Read(env.Home.Only())
	policy.Only = strings.FieldsFunc(string(only), func(r rune) bool { return r == '\n' || r == '\r' })
	return policy, err
}

// SaveOnly limits capture to folders, or lifts the limit when there are none.
func SaveOnly(home Home, folders []string) error {
	return safefile.WriteDurably(home.Only(), []byte(strings.Join(folders, "\n")), safefile.FileMode)
}

// Allows reports whether baton works in the place that folders all name, such
// as a worktree and its main checkout.
func (p Policy) Allows(folders ...string) bool {
	// A trial stands in for a folder that was allowed.
	for _, folder := range folders {
		if trial := TrialOf(folder); trial != "" {
			return trial.WithBaton()
		}
	}
	inside := func(parent string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return Within(canonical(parent), canonical(folder)) })
	}
	return !slices.ContainsFunc(p.Exclude, inside) && (len(p.Only) == 0 || slices.ContainsFunc(p.Only, inside))
}

// canonical gives one spelling to the paths that this system takes for the same.
func canonical(path string) string {
	if path == "" {
		return ""
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		path = strings.ToLower(path)
	}
	if runtime.GOOS == "darwin" {
		path = norm.NFC.String(path) // an accent is typed as one character, and may be listed as two
	}
	return filepath.Clean(path)
}

// Fingerprint changes whenever the policy does.
func (p Policy) Fingerprint() string {
	return session.Hash(strings.Join(p.Exclude, "\n"), strings.Join(p.Only, "\n"))
}

// Within reports whether path is parent or lies below it. Either kind of slash
// separates, since a transcript may come from another system.
func Within(parent, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimRight(parent, `/\`))
	return parent != "" && ok && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}
