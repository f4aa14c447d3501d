//go:build unix

// Command bench measures baton's speed and memory, each as a ratio to something
// measured in the same run. docs/performance.md has the method and the figures.
//
//	go run ./bench HISTORY
//	go run ./bench HISTORY LARGER   (how the costs grow from one history to the other)
//	go run ./bench --sync | --monitor | --web   (only that part, which needs no history)
//	go run ./bench --postgres URL   (a scratch database, which it fills)
//	go run ./bench --redaction TRANSCRIPTS
//
// HISTORY is a scratch home folder with Claude Code transcripts under .claude
// and their projects' folders under work. The benchmark adds files to it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"
)

func main() {
	b := &bench{table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	steps := b.chosen()
	if steps == nil {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench HISTORY [LARGER], or one of:")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := b.take(steps); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// chosen returns the steps that the command line asks for, or nil.
func (b *bench) chosen() []func() {
	sync := flag.Bool("sync", false, "measure sync between two homes")
	monitor := flag.Bool("monitor", false, "measure the monitor's checks")
	web := flag.Bool("web", false, "measure how the page opens a session")
	postgres := flag.String("postgres", "", "measure a store on the scratch database at `URL`")
	redaction := flag.String("redaction", "", "count the secrets caught, and the damage to the transcripts in `FOLDER`")
	flag.Parse()
	switch {
	case flag.NFlag() == 0 && flag.NArg() == 1:
		b.history = b.absolute(flag.Arg(0))
		return []func(){b.build, b.prepare, b.importing, b.hooks, b.searching, b.longSession, b.syncing, b.monitoring, b.browsing}
	case flag.NFlag() == 0 && flag.NArg() == 2:
		b.history = b.absolute(flag.Arg(0))
		return []func(){b.build, func() { b.scaling(b.absolute(flag.Arg(1))) }}
	case flag.NFlag() > 1 || flag.NArg() > 0:
		return nil
	case *sync:
		return []func(){b.build, b.syncing}
	case *monitor:
		return []func(){b.build, b.monitoring}
	case *web:
		return []func(){b.build, b.browsing}
	case *postgres != "":
		return []func(){b.build, func() { b.onPostgreSQL(*postgres) }}
	case *redaction != "":
		b.history = *redaction
		return []func(){b.planted, b.damage}
	}
	return nil
}

func (b *bench) absolute(path string) string {
	path, err := filepath.Abs(path)
	b.check(err)
	return path
}

// take takes the steps in a scratch folder, until one fails, and prints the table.
func (b *bench) take(steps []func()) (err error) {
	if b.scratch, err = os.MkdirTemp("", "baton-bench"); err != nil {
		return err
	}
	if b.repo = b.scratch; b.history == "" {
		b.history = b.scratch
	}
	b.row("measure", "result", "target", "from")
	for i := 0; i < len(steps) && b.err == nil; i++ {
		steps[i]()
	}
	return errors.Join(b.table.Flush(), b.err, os.RemoveAll(b.scratch))
}
