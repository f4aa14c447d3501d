// Package config knows where baton keeps its files and what the user allows it
// to capture. Start with [NewEnv], then [LoadPolicy].
package config

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Env is the process environment, as far as baton depends on it.
type Env struct {
	// Getenv reads a variable.
	Getenv func(string) string
	// UserHome is the user's home folder.
	UserHome string
	// Home holds everything that baton stores.
	Home Home
	// CustomHome is set when Home was chosen with BATON_HOME.
	CustomHome bool
	// SettingsFile is the path of config.toml.
	SettingsFile string
}

// NewEnv works out baton's folders from the environment.
func NewEnv(getenv func(string) string) (Env, error) {
	env := Env{Getenv: getenv, UserHome: getenv("HOME")}
	if runtime.GOOS == "windows" {
		env.UserHome = cmp.Or(getenv("USERPROFILE"), env.UserHome)
	}
	if custom := getenv("BATON_HOME"); custom != "" {
		home, err := filepath.Abs(env.Expand(custom))
		env.Home, env.CustomHome = Home(home), true
		env.SettingsFile = filepath.Join(home, "config.toml")
		return env, err
	}
	if env.UserHome == "" {
		return env, errors.New("neither HOME nor BATON_HOME is set, so there is nowhere to keep the history")
	}
	data, settings := env.Expand("~/.local/share"), env.Expand("~/.config")
	switch runtime.GOOS {
	case "darwin":
		data = env.Expand("~/Library/Application Support")
		settings = data
	case "windows":
		data = cmp.Or(getenv("LOCALAPPDATA"), env.Expand("~/AppData/Local"))
		settings = cmp.Or(getenv("APPDATA"), env.Expand("~/AppData/Roaming"))
	}
	env.Home = Home(filepath.Join(cmp.Or(ifAbsolute(getenv("XDG_DATA_HOME")), data), "baton"))
	env.SettingsFile = filepath.Join(cmp.Or(ifAbsolute(getenv("XDG_CONFIG_HOME")), settings), "baton", "config.toml")
	return env, nil
}

// ifAbsolute drops a relative path, which would give each project a store of its own.
func ifAbsolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return ""
}

// Expand replaces a leading ~ with the user's home folder, if that is known.
func (e Env) Expand(path string) string {
	if e.UserHome != "" && (path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
		return filepath.Join(e.UserHome, path[1:])
	}
	return path
}

// Folder returns the folder that variable names, or else fallback.
func (e Env) Folder(variable, fallback string) string {
	folder := e.Expand(cmp.Or(e.Getenv(variable), fallback))
	if full, err := filepath.Abs(folder); err == nil && !strings.HasPrefix(folder, "~") {
		return full
	}
	return folder
}

// Off reports whether BATON_OFF stops capture and injection for this run.
func (e Env) Off() bool {
	value := e.Getenv("BATON_OFF")
	return value != "" && value != "0" && !strings.EqualFold(value, "false")
}

// DatabaseURL names the PostgreSQL database that is the store, and is empty for SQLite. It may hold a password.
func (e Env) DatabaseURL() string { return strings.TrimSpace(e.Getenv("BATON_DATABASE_URL")) }

// DatabaseVariables names those that are set, of the variables that lead to that database and its password.
func (e Env) DatabaseVariables() []string {
	if e.DatabaseURL() == "" {
		return nil
	}
	return slices.DeleteFunc([]string{"BATON_DATABASE_URL", "PGPASSWORD", "PGPASSFILE"}, func(name string) bool { return e.Getenv(name) == "" })
}

// DatabaseURLHasPassword reports whether that URL may not be written to a file.
func (e Env) DatabaseURLHasPassword() bool {
	u, err := url.Parse(e.DatabaseURL())
	if err != nil {
		return true
	}
	_, has := u.User.Password()
	return has || u.Query().Has("password") || strings.Contains(strings.ToLower(e.DatabaseURL()), "password=")
}

// WithHome returns an environment in which BATON_HOME is home.
func WithHome(getenv func(string) string, home string) func(string) string {
	return func(name string) string {
		if name == "BATON_HOME" {
			return home
		}
		return getenv(name)
	}
}
