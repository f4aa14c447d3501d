// Command baton gives AI agents memory across sessions.
package main

import (
	"os"

	"github.com/baton/baton/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr))
}
