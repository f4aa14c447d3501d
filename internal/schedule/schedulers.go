package schedule

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/shell"
)

type scheduler interface {
	name() string
	works(ctx context.Context) bool
	add(ctx context.Context, label, script string, when times) error
	remove(ctx context.Context, label string) error
}

// schedulers are in order of preference.
func (s system) schedulers() []scheduler {
	if s.os == "darwin" {
		return []scheduler{launchd{s}, cron{s}}
	}
	return []scheduler{systemd{s}, cron{s}}
}

// find returns where a program is on the PATH of the environment, or "".
func (s system) find(program string) string {
	for _, folder := range filepath.SplitList(s.env.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

func (s system) run(ctx context.Context, input, program string, args ...string) (string, error) {
	path := s.find(program)
	if path == "" {
		return "", fmt.Errorf("%s is not on the PATH", program)
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}

type systemd struct{ system }

func (systemd) name() string { return "systemd" }

// works is false in containers and some remote logins, which have the program but no user session.
func (s systemd) works(ctx context.Context) bool { return s.control(ctx, "show-environment") == nil }

func (s systemd) control(ctx context.Context, args ...string) error {
	_, err := s.run(ctx, "", "systemctl", append([]string{"--user"}, args...)...)
	return err
}

func (s systemd) unit(name string) string {
	return filepath.Join(s.env.Folder("XDG_CONFIG_HOME", "~/.config"), "systemd", "user", name)
}

func (s systemd) add(ctx context.Context, label, script string, when times) error {
	script = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$").Replace(script)
	// KillMode spares a worker that the command has started.
	service := fmt.Sprintf("[Unit]\nDescription=%s\n\n[Service]\nType=oneshot\nKillMode=process\nExecStart=/bin/sh \"%s\"\n", label, script)
	timer := fmt.Sprintf("[Unit]\nDescription=%s\n\n[Timer]\nOnCalendar=%s\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n", label, when.systemd)
	if err := errors.Join(
		safefile.WriteDurably(s.unit(label+".service"), []byte(service), safefile.FileMode),
		safefile.WriteDurably(s.unit(label+".timer"), []byte(timer), safefile.FileMode),
	); err != nil {
		return err
	}
	if err := s.control(ctx, "daemon-reload"); err != nil {
		return err
	}
	return s.control(ctx, "enable", "--now", label+".timer")
}

func (s systemd) remove(ctx context.Context, label string) error {
	// With no session to ask, taking the files away is enough.
	_ = s.control(ctx, "disable", "--now", label+".timer")
	err := errors.Join(safefile.Remove(s.unit(label+".timer")), safefile.Remove(s.unit(label+".service")),
		safefile.Remove(s.unit(filepath.Join("timers.target.wants", label+".timer"))))
	_ = s.control(ctx, "daemon-reload")
	return err
}

type launchd struct{ system }

func (launchd) name() string { return "launchd" }

// works is false over ssh when the user is not logged in at the screen.
func (l launchd) works(ctx context.Context) bool {
	_, err := l.run(ctx, "", "launchctl", "print", l.domain())
	return err == nil
}

func (launchd) domain() string { return "gui/" + strconv.Itoa(os.Getuid()) }

func (l launchd) plist(label string) string {
	return l.env.Expand("~/Library/LaunchAgents/" + label + ".plist")
}

func (l launchd) add(ctx context.Context, label, script string, when times) error {
	plist := fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>%s</string>
<key>ProgramArguments</key><array><string>/bin/sh</string><string>%s</string></array>
<key>AbandonProcessGroup</key><true/>
%s
</dict></plist>
`, label, html.EscapeString(script), when.launchd)
	if err := safefile.WriteDurably(l.plist(label), []byte(plist), safefile.FileMode); err != nil {
		return err
	}
	_, err := l.run(ctx, "", "launchctl", "bootstrap", l.domain(), l.plist(label))
	return err
}

func (l launchd) remove(ctx context.Context, label string) error {
	_, _ = l.run(ctx, "", "launchctl", "bootout", l.domain()+"/"+label) // it fails for a job that is not loaded
	return safefile.Remove(l.plist(label))
}

type cron struct{ system }

func (cron) name() string { return "cron" }

func (c cron) works(context.Context) bool { return c.find("crontab") != "" }

func (c cron) add(ctx context.Context, label, script string, when times) error {
	return c.replace(ctx, label, fmt.Sprintf("%s /bin/sh %s # %s\n", when.cron, strings.ReplaceAll(shell.Quote(script), "%", `'\%'`), label))
}

func (c cron) remove(ctx context.Context, label string) error { return c.replace(ctx, label, "") }

// replace puts line in place of the one marked with label, and keeps the user's own.
func (c cron) replace(ctx context.Context, label, line string) error {
	table, err := c.run(ctx, "", "crontab", "-l")
	// Any other failure must not pass for an empty table, which would then be written back.
	if err != nil && !strings.Contains(err.Error(), "no crontab") && !strings.Contains(err.Error(), "No such file") {
		return err
	}
	var kept strings.Builder
	for old := range strings.Lines(table) {
		if old = strings.TrimSuffix(old, "\n"); !strings.HasSuffix(old, " # "+label) {
			kept.WriteString(old + "\n")
		}
	}
	if kept.String()+line == table {
		return nil
	}
	_, err = c.run(ctx, kept.String()+line, "crontab", "-")
	return err
}
