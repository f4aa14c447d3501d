package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/store"
)

// release is set by the linker in a packaged build.
var release string

// build names this program.
type build struct {
	Version string `json:"version"`
	// Commit and Date are empty if it was not built in a clone.
	Commit   string `json:"commit"`
	Date     string `json:"date"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Format   int    `json:"store_format"`
}

func thisBuild() build {
	b := build{Version: cmp.Or(release, "devel"), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Format: store.Version}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return b
	}
	if release == "" && info.Main.Version != "" && info.Main.Version != "(devel)" {
		b.Version = info.Main.Version
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.Commit = setting.Value
		case "vcs.time":
			b.Date = setting.Value
		}
	}
	return b
}

func version() string { return thisBuild().Version }

func (b build) String() string {
	commit := ""
	if b.Commit != "" {
		commit = fmt.Sprintf("commit %.7s of %.10s, ", b.Commit, b.Date)
	}
	return fmt.Sprintf("baton %s (%s%s, %s, store format %d)\n", b.Version, commit, b.Go, b.Platform, b.Format)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Name this build",
		Example: "  baton version --json",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			a.started = true
			b := thisBuild()
			return a.print(b, b.String())
		},
	}
}
