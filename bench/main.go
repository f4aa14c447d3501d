//go:build unix

// Command bench measures baton's speed and memory, each as a ratio to something
// measured in the same run. docs/performance.md has the method and the figures.
//
//	go run ./bench HISTORY
//	go run ./bench HISTORY LARGER   (how the costs grow from one history to the other)
//	go run ./bench --sync       (only sync, which needs no history)
//	go run ./bench --monitor    (likewise)
//	go run ./bench --web        (likewise)
//	go run ./bench --postgres URL   (a scratch database, which it fills)
//	go run ./bench --redaction TRANSCRIPTS
//
// HISTORY is a scratch home folder with Claude Code transcripts under .claude
// and their projects' folders under work. The benchmark adds files to it.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == "--redaction" {
		os.Exit(measureRedaction(os.Args[2]))
	}
	if len(os.Args) != 2 && len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench HISTORY [LARGER]")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(history string) (err error) {
	scratch, err := os.MkdirTemp("", "baton-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	only := history
	if history, err = filepath.Abs(history); err != nil {
		return err
	}
	b := &bench{history: history, scratch: scratch, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	fmt.Fprintln(b.table, "measure\tresult\ttarget\tfrom")
	steps := []func(){b.build, b.prepare, b.importing, b.hooks, b.searching, b.longSession, b.syncing, b.monitoring, b.browsing}
	if len(os.Args) == 3 {
		steps = []func(){b.build, func() { b.scaling(os.Args[2]) }}
	}
	if step := map[string]func(){"--sync": b.syncing, "--monitor": b.monitoring, "--web": b.browsing, "--postgres": func() { b.onPostgreSQL(os.Args[len(os.Args)-1]) }}[only]; step != nil {
		b.history, b.repo, steps = scratch, scratch, []func(){b.build, step}
	}
	for _, step := range steps {
		if step(); b.err != nil {
			break
		}
	}
	return errors.Join(b.table.Flush(), b.err)
}
