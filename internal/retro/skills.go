package retro

import (
	"bytes"
	_ "embed" // for the skill
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/solution"
)

const skillFile, ownSkill = "SKILL.md", "baton-retro"

//go:embed SKILL.md
var ownSkillText string

type skill struct{ name, path, text string }

func skillsUnder(folders []string) (skills []skill) {
	seen := map[string]bool{}
	for _, folder := range folders {
		// A skill that cannot be read cannot be patched either.
		_ = filepath.WalkDir(project.RealPath(folder), func(path string, entry fs.DirEntry, _ error) error {
			switch name := filepath.Base(path); {
			case entry == nil, name == skillFile:
			case name[0] == '.' || name == ownSkill:
				if entry.IsDir() {
					return fs.SkipDir
				}
			case entry.Type() == fs.ModeSymlink:
				// Installers keep one copy of a skill, and give each agent a link to its folder.
				path = filepath.Join(path, skillFile)
			}
			if filepath.Base(path) != skillFile {
				return nil
			}
			if data, err := os.ReadFile(path); err == nil && !seen[project.RealPath(path)] {
				seen[project.RealPath(path)] = true
				skills = append(skills, skill{filepath.Base(filepath.Dir(path)), path, string(data)})
			}
			return nil
		})
	}
	return skills
}

// patches suggests, for each skill that a doc's session used or that its title names, the commands and pitfalls that it lacks.
func patches(d *solution.Doc, skills []skill) (suggestions []*Suggestion) {
	for _, s := range skills {
		name := tellingTerms(s.name)
		if !slices.Contains(d.Skills, s.name) && (len(name) == 0 || name.Within(tellingTerms(d.Title)) < 1) || strings.Contains(s.text, d.Name) {
			continue
		}
		var parts []string
		commands, known := commandsIn(d.Section(solution.Solution)), prose.TermsOf(s.text)
		if d.Type != solution.BugFix && slices.ContainsFunc(commands, func(c string) bool { return !strings.Contains(s.text, c) }) {
			parts = append(parts, "The commands that worked, in order:\n\n```sh\n"+strings.Join(commands, "\n")+"\n```")
		}
		var pitfalls []string
		for _, line := range append(strings.Split(d.Section(solution.DeadEnds), "\n"), d.RootCause, d.Lesson) {
			if terms := prose.TermsOf(line); len(terms) > 2 && terms.Within(known) < 0.8 {
				add(&pitfalls, strings.TrimPrefix(line, "- "))
			}
		}
		if len(pitfalls) > 0 {
			parts = append(parts, bullets(pitfalls))
		}
		if len(parts) > 0 {
			text := ingest.Clean("## Learned: " + d.Title + "\n\n" + strings.Join(parts, "\n\n") + "\n\nFrom the solution doc " + d.Name + ".")
			suggestions = append(suggestions, &Suggestion{Kind: SkillPatch, Target: s.path, Text: text, Diff: s.diff("\n" + text), Evidence: []string{d.Name}})
		}
	}
	return suggestions
}

// commandsIn returns the lines of the shell listings in some Markdown.
func commandsIn(markdown string) (commands []string) {
	inShell := false
	for line := range strings.Lines(markdown) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "```") {
			inShell = slices.Contains([]string{"sh", "bash", "shell"}, strings.TrimLeft(line, "`"))
		} else if inShell && line != "" {
			commands = append(commands, line)
		}
	}
	return commands
}

// diff shows lines at the end of the skill, as a unified diff.
func (s skill) diff(added string) string {
	old := strings.Split(strings.TrimSuffix(strings.ReplaceAll(s.text, "\r\n", "\n"), "\n"), "\n")
	context, lines := old[max(0, len(old)-3):], strings.Split(added, "\n")
	start := len(old) - len(context) + 1
	return fmt.Sprintf("--- %s\n+++ %[1]s\n@@ -%d,%d +%[2]d,%[4]d @@\n %s\n+%s\n", s.path, start, len(context), len(context)+len(lines), strings.Join(context, "\n "), strings.Join(lines, "\n+"))
}

// skillFor returns where baton's own skill goes for an agent, or "", and its text.
func (a Adviser) skillFor(host agent.Host) (path string, text []byte) {
	folders, command := a.schooling(host.Name()).Skills, "baton retro"
	if len(folders) == 0 {
		return "", nil
	}
	if agent.IsAssistant(host) {
		command += " --agent " + host.Name()
	}
	return filepath.Join(folders[0], ownSkill, skillFile), []byte(strings.ReplaceAll(ownSkillText, "COMMAND", command))
}

// InstallSkill gives the skill that runs a retrospective to the adviser's agent, or with none to each that is present. It returns the files.
func (a Adviser) InstallSkill() ([]string, error) {
	paths := []string{}
	for _, host := range all.Hosts() {
		path, text := a.skillFor(host)
		if path == "" || slices.Contains(paths, path) || a.Agent != host.Name() && (a.Agent != "" || !host.Present(a.Env)) {
			continue
		}
		old, err := safefile.Read(path)
		if err == nil && old != nil && !bytes.Equal(old, text) {
			err = fmt.Errorf("%s is there and differs; remove it to get baton's", path)
		} else if err == nil {
			err = safefile.Swap(path, old, text)
		}
		if err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// RemoveSkill takes baton's own skill from every agent that has it unchanged.
func (a Adviser) RemoveSkill() error {
	for _, host := range all.Hosts() {
		path, text := a.skillFor(host)
		if old, _ := safefile.Read(path); path != "" && bytes.Equal(old, text) {
			if err := os.Remove(path); err != nil {
				return err
			}
			_ = os.Remove(filepath.Dir(path)) // the user may keep more in it
		}
	}
	return nil
}
