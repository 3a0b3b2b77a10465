package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

// buildVersion falls back on the commit that the go command recorded or, outside a checkout, on the
// time of the build.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		if name := nameOfBuild(info); name != "" {
			return name
		}
	}
	binary, _ := os.Executable()
	if info, err := os.Stat(binary); err == nil {
		return "devel-" + info.ModTime().UTC().Format("20060102150405")
	}
	return "devel"
}

func nameOfBuild(info *debug.BuildInfo) string {
	if info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	name := ""
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			name = fmt.Sprintf("%.7s", setting.Value)
		}
	}
	if name != "" && slices.Contains(info.Settings, debug.BuildSetting{Key: "vcs.modified", Value: "true"}) {
		name += "-dirty"
	}
	return name
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version and the platform of this build",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			_, err := fmt.Printf("emend %s (%s, %s)\n", buildVersion(), runtime.Version(), platform)
			return err
		},
	}
}
