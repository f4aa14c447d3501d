package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/store"
)

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Name this build",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			a.started = true
			build := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
				Format   int    `json:"store_format"`
			}{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, store.Version}
			return a.print(build, fmt.Sprintf("baton %s (%s, %s, store format %d)\n", build.Version, build.Go, build.Platform, build.Format))
		},
	}
}
