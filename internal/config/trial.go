package config

import (
	"path/filepath"
	"strings"
)

// A trial is one of baton eval's paired runs. It is known by its folder's name alone, which holds
// for hooks that an agent's server runs, and for an import long after the folder has gone.

// TrialsPrefix starts the name of the temporary folder that holds some trials.
const TrialsPrefix = "baton-paired-"

// Trial is the folder of one run, with its worktree inside. It is empty for none.
type Trial string

const withBaton, withoutBaton = "with-", "without-"

// NewTrial names a trial in a folder of trials.
func NewTrial(trials, name string, with bool) Trial {
	if with {
		return Trial(filepath.Join(trials, withBaton+name))
	}
	return Trial(filepath.Join(trials, withoutBaton+name))
}

// TrialOf returns the trial that a folder is in.
func TrialOf(dir string) Trial {
	_, rest, found := strings.Cut(dir, string(filepath.Separator)+TrialsPrefix)
	_, rest, _ = strings.Cut(rest, string(filepath.Separator))
	name, _, _ := strings.Cut(rest, string(filepath.Separator))
	if !found || !strings.HasPrefix(name, withBaton) && !strings.HasPrefix(name, withoutBaton) {
		return ""
	}
	return Trial(dir[:len(dir)-len(rest)] + name)
}

// WithBaton reports whether the trial's agent is told what any session would be. Nothing of a trial is ever captured.
func (t Trial) WithBaton() bool { return strings.HasPrefix(filepath.Base(string(t)), withBaton) }

// Home is where the trial's hooks leave their spool, which no worker reads.
func (t Trial) Home() Home { return Home(filepath.Join(string(t), "baton")) }
