//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

// bench is one run. After its first error, its methods do nothing.
type bench struct {
	history, scratch string
	// repo is the project in which hooks are fired.
	repo         string
	baton, empty string
	// databaseURL is empty for SQLite.
	databaseURL string
	table       *tabwriter.Writer
	err         error
}

// cost is what one process took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
	output    string
}

func (b *bench) check(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *bench) home() string { return filepath.Join(b.scratch, "store") }

// build builds baton and an empty Go program.
func (b *bench) build() {
	b.baton, b.empty = filepath.Join(b.scratch, "baton"), filepath.Join(b.scratch, "empty")
	source := b.empty + ".go"
	b.check(os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600))
	for program, from := range map[string]string{b.baton: "./cmd/baton", b.empty: source} {
		build := exec.Command("go", "build", "-o", program, from)
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		b.check(build.Run())
	}
}

// prepare makes one project a clone of baton's own repository.
func (b *bench) prepare() {
	projects, _ := filepath.Glob(filepath.Join(b.history, "work", "*"))
	here, err := os.Getwd()
	if b.check(err); len(projects) == 0 {
		b.check(fmt.Errorf("%s has no projects under work", b.history))
		return
	}
	b.repo = projects[0]
	if _, err := os.Stat(filepath.Join(b.repo, ".git")); err != nil {
		b.run("", "git", "clone", "--quiet", here, ".")
	}
}

func (b *bench) environment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.history, "BATON_HOME=" + b.home(), "BATON_DATABASE_URL=" + b.databaseURL}
}

// run runs a program in the repository, with an environment that reaches nothing of the user's.
// It then waits for any worker that was started, so that no measure pays for the one before.
func (b *bench) run(input, program string, args ...string) cost {
	if b.err != nil {
		return cost{}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = b.repo, strings.NewReader(input), &stderr
	cmd.Env = b.environment()
	if program != "gzip" {
		cmd.Stdout = &stdout
	}
	// A worker inherits the pipe, which closes with the last process that has it.
	watched, inherited, err := os.Pipe()
	if b.check(err); err != nil {
		return cost{}
	}
	cmd.ExtraFiles = []*os.File{inherited}
	began := time.Now()
	err = cmd.Run()
	wall := time.Since(began)
	b.check(inherited.Close())
	_, unread := io.Copy(io.Discard, watched)
	b.check(errors.Join(unread, watched.Close()))
	if err != nil || program == b.baton && stderr.Len() > 0 {
		b.check(fmt.Errorf("%s %s failed (%v): %s", filepath.Base(program), args[0], cmd.ProcessState, stderr.String()))
		return cost{}
	}
	usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	peak := int64(usage.Maxrss) //nolint:unconvert // its type differs by system
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return cost{wall: wall, cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakBytes: peak, output: stdout.String()}
}

// medians runs each measure n times, in turns, so that all meet the same noise.
func (b *bench) medians(n int, measures ...func() time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(measures))
	for range n {
		for i, measure := range measures {
			samples[i] = append(samples[i], measure())
		}
	}
	medians := make([]time.Duration, len(measures))
	for i := range samples {
		slices.Sort(samples[i])
		medians[i] = samples[i][n/2]
	}
	return medians
}

func (b *bench) emptyProgram() time.Duration { return b.run("", b.empty, "").wall }

func (b *bench) row(measure, result, target, from string) {
	fmt.Fprintf(b.table, "%s\t%s\t%s\t%s\n", measure, result, target, from)
}

func (b *bench) ratio(measure string, took, base time.Duration, target string) {
	b.row(measure, fmt.Sprintf("%.2fx", float64(took)/float64(base)), target, ms(took)+" / "+ms(base))
}

func ms(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
