package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/baton/baton/internal/safefile"
)

// Settings is config.toml. docs/settings.md describes it for users.
type Settings struct {
	Exclude []string        `toml:"exclude"`
	Search  SearchSettings  `toml:"search"`
	Embed   EmbedSettings   `toml:"embed"`
	Notes   NotesSettings   `toml:"notes"`
	Consult ConsultSettings `toml:"consult"`
	Retro   RetroSettings   `toml:"retro"`
	Model   ModelSettings   `toml:"model"`

	Retention RetentionSettings `toml:"retention"`
}

// SearchSettings is the [search] table.
type SearchSettings struct {
	// Window is the number of events in a chunk, and Overlap how many it shares with the next.
	Window  int `toml:"window"`
	Overlap int `toml:"overlap"`
	// OtherProjects lets agents see beyond their own project.
	OtherProjects bool `toml:"other_projects"`
}

// overlapUnset stands for one less than the window, until that is known.
const overlapUnset = -1

func (s SearchSettings) check() error {
	const widestWindow = 64
	switch {
	case s.Window < 1 || s.Window > widestWindow:
		return fmt.Errorf("search.window must be from 1 to %d", widestWindow)
	case s.Overlap < 0 || s.Overlap >= s.Window:
		return errors.New("search.overlap must be from 0 to one less than search.window")
	}
	return nil
}

// EmbedSettings is the [embed] table.
type EmbedSettings struct {
	// Model is PROVIDER/NAME, or empty for a search by words alone.
	Model string `toml:"model"`
	URL   string `toml:"url"`
}

// largestSettings is low because the parser's time grows with the square of the number of keys.
const largestSettings = 128 << 10

// LoadSettings reads config.toml, which need not exist.
func LoadSettings(env Env) (Settings, error) {
	s, err := readSettings(env.SettingsFile)
	if s.Search.Overlap == overlapUnset {
		s.Search.Overlap = s.Search.Window - 1
	}
	if err != nil {
		return s, err
	}
	if err := errors.Join(s.Search.check(), s.Model.check(), s.Notes.check(), s.Retro.check(), s.Retention.check(), s.Consult.check()); err != nil {
		return s, fmt.Errorf("%s: %w", env.SettingsFile, err)
	}
	return s, nil
}

func readSettings(path string) (Settings, error) {
	s := Settings{Search: SearchSettings{Window: 5, Overlap: overlapUnset}, Notes: usualNotes(), Retro: usualRetro(), Consult: usualConsult(), Model: usualModel()}
	data, err := safefile.Read(path)
	if err != nil || len(data) == 0 {
		return s, err
	}
	if len(data) > largestSettings {
		return s, fmt.Errorf("%s is larger than %d KB, the most for baton's settings", path, largestSettings>>10)
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return s, fmt.Errorf("%s is UTF-16; save it as UTF-8", path)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&s)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return s, fmt.Errorf("%s:%d: there is no setting %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := broken.Position()
		err = explain(broken, strings.Split(string(data), "\n")[line-1])
		return s, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// explain puts the mistakes that people make in their words. The parser speaks of bytes and of Go's types.
func explain(broken *toml.DecodeError, line string) error {
	name, _, _ := strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	_, wanted, mismatched := strings.Cut(broken.Error(), " of type ")
	form := map[string]string{
		"int": "a whole number, without quotes", "float64": "a number, without quotes", "bool": "true or false, without quotes", "string": "text, in quotes",
	}[wanted]
	switch {
	case mismatched && form != "":
		return fmt.Errorf("%s must be %s", name, form)
	case strings.Contains(line, "\u00a0"):
		return fmt.Errorf("%w; the line has a no-break space, as text copied from a page may", broken)
	case strings.ContainsAny(line, "“”‘’"):
		return fmt.Errorf("%w; the line has curly quotes, where straight ones belong", broken)
	case name == "exclude":
		return fmt.Errorf("%w; the form is: exclude = ['~/private', '/srv/client']", broken)
	}
	return broken
}
