// Package schedule has the system run a baton command at intervals: with a
// systemd user timer, launchd or cron. Start with [Install].
//
// Whichever scheduler is used runs a small script in baton's folder, which sets
// the environment and notes how the run ended. Output is dropped, since it may
// quote sessions and nothing could erase it.
package schedule

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/shell"
)

// Job is a command to repeat.
type Job struct {
	// Name is a word of small letters. Installing a name again replaces its schedule.
	Name   string   `json:"name"`
	Binary string   `json:"binary"`
	Args   []string `json:"args"`
	// Dir is the folder to run in, if that matters.
	Dir string `json:"dir,omitempty"`
	// Every is minutes that divide an hour, hours that divide a day, or a week.
	Every time.Duration `json:"every_ns"`
	// Keep names variables whose present values the command needs, beyond PATH and
	// those that place baton's folders. They are written to a file, so name no secret.
	Keep []string `json:"-"`
}

// Entry is an installed job.
type Entry struct {
	Job
	// Scheduler is systemd, launchd or cron.
	Scheduler string `json:"scheduler"`
	// LastRun is when the command last ended, and LastExit its exit code then.
	LastRun  time.Time `json:"last_run,omitzero"`
	LastExit int       `json:"last_exit"`
}

// Install schedules job, with the first scheduler that works here.
func Install(ctx context.Context, env config.Env, job Job) (Entry, error) {
	return system{env, runtime.GOOS}.install(ctx, job)
}

// Remove ends the schedule of that name, and reports whether there was one.
func Remove(ctx context.Context, env config.Env, name string) (bool, error) {
	return system{env, runtime.GOOS}.remove(ctx, name)
}

// List returns the installed jobs. It asks no scheduler.
func List(home config.Home) []Entry {
	entries := []Entry{}
	files, _ := os.ReadDir(home.Schedules()) // no folder, no jobs
	for _, file := range files {
		name, isRecord := strings.CutSuffix(file.Name(), ".json")
		if entry, ok := Find(home, name); isRecord && ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Find returns the installed job of that name.
func Find(home config.Home, name string) (entry Entry, ok bool) {
	data, err := os.ReadFile(file(home, name, ".json"))
	if err != nil || json.Unmarshal(data, &entry) != nil {
		return entry, false
	}
	if info, err := os.Stat(file(home, name, ".exit")); err == nil {
		code, _ := os.ReadFile(file(home, name, ".exit"))
		entry.LastRun = info.ModTime()
		entry.LastExit, _ = strconv.Atoi(strings.TrimSpace(string(code))) // empty only while it is written
	}
	return entry, true
}

func file(home config.Home, name, extension string) string {
	return filepath.Join(home.Schedules(), name+extension)
}

// system is the machine whose schedulers are used.
type system struct {
	env config.Env
	os  string
}

func (s system) install(ctx context.Context, job Job) (Entry, error) {
	entry := Entry{Job: job}
	when, err := timesOf(job.Every)
	if err != nil {
		return entry, err
	}
	command := strings.Join(append([]string{job.Binary}, job.Args...), " ")
	if s.os == "windows" {
		return entry, fmt.Errorf("baton cannot make a schedule on Windows; have Task Scheduler run this every %v: %s", job.Every, command)
	}
	script := file(s.env.Home, job.Name, ".sh")
	if strings.ContainsAny(script, "\n\r") {
		return entry, fmt.Errorf("no scheduler can run %q, whose path has a line break", script)
	}
	if s.env.DatabaseURLHasPassword() {
		return entry, errors.New("a schedule would have to keep the password of BATON_DATABASE_URL in a file; leave it out of the URL, and put it in ~/.pgpass")
	}
	all := s.schedulers()
	i := slices.IndexFunc(all, func(by scheduler) bool { return by.works(ctx) })
	if i < 0 {
		return entry, fmt.Errorf("there is no scheduler here: no systemd user session, launchd or crontab; run this every %v by other means: %s", job.Every, command)
	}
	if _, err := s.remove(ctx, job.Name); err != nil {
		return entry, err
	}
	entry.Scheduler = all[i].name()
	record, err := json.MarshalIndent(entry, "", "  ")
	if err != nil {
		return entry, err
	}
	// The record comes first, so that whatever follows can be removed.
	if err := errors.Join(
		safefile.WriteDurably(file(s.env.Home, job.Name, ".json"), record, safefile.FileMode),
		safefile.WriteDurably(script, []byte(s.script(job)), safefile.FileMode),
	); err != nil {
		return entry, err
	}
	if err := all[i].add(ctx, s.label(job.Name), script, when); err != nil {
		_ = all[i].remove(ctx, s.label(job.Name)) // the first error is the one that explains
		return entry, errors.Join(err, s.removeFiles(job.Name))
	}
	return entry, nil
}

func (s system) remove(ctx context.Context, name string) (bool, error) {
	entry, ok := Find(s.env.Home, name)
	if !ok {
		return false, nil
	}
	for _, by := range s.schedulers() {
		if by.name() == entry.Scheduler {
			if err := by.remove(ctx, s.label(name)); err != nil {
				return true, fmt.Errorf("remove the schedule of %s: %w", name, err)
			}
		}
	}
	return true, s.removeFiles(name)
}

func (s system) removeFiles(name string) (err error) {
	for _, extension := range []string{".sh", ".exit", ".json"} {
		err = errors.Join(err, safefile.Remove(file(s.env.Home, name, extension)))
	}
	_ = os.Remove(s.env.Home.Schedules()) // it stays while another job is in it
	return err
}

// label names a job to its scheduler. Two homes of one user do not share one.
func (s system) label(name string) string {
	if !s.env.CustomHome {
		return "baton-" + name
	}
	sum := sha256.Sum256([]byte(s.env.Home))
	return fmt.Sprintf("baton-%s-%x", name, sum[:4])
}

func (s system) script(job Job) string {
	var text strings.Builder
	text.WriteString("#!/bin/sh\n# Run on a schedule. baton uninstall removes it.\n")
	if s.env.CustomHome {
		fmt.Fprintf(&text, "export BATON_HOME=%s\n", shell.Quote(string(s.env.Home)))
	}
	for _, name := range append([]string{"HOME", "PATH", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "BATON_DATABASE_URL", "PGPASSFILE"}, job.Keep...) {
		if value := s.env.Getenv(name); value != "" {
			fmt.Fprintf(&text, "export %s=%s\n", name, shell.Quote(value))
		}
	}
	if job.Dir != "" {
		fmt.Fprintf(&text, "cd %s && ", shell.Quote(job.Dir))
	}
	for _, word := range append([]string{job.Binary}, job.Args...) {
		text.WriteString(shell.Quote(word) + " ")
	}
	fmt.Fprintf(&text, "</dev/null >/dev/null 2>&1\ncode=$?\numask 077\necho $code >%s\nexit $code\n", shell.Quote(file(s.env.Home, job.Name, ".exit")))
	return text.String()
}
