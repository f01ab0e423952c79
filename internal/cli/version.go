package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the release command, through the linker.
var release string

// version names this build: the release, else what Go derived from the checkout.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(release, info.Main.Version, "devel")
	}
	return cmp.Or(release, "devel")
}

// versionLine adds the commit, the toolchain and the platform.
func versionLine() string {
	var commit string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = fmt.Sprintf("commit %.12s, ", setting.Value) + commit
			case setting.Key == "vcs.modified" && setting.Value == "true":
				commit += "with uncommitted changes, "
			}
		}
	}
	return fmt.Sprintf("%s (%s%s, %s/%s)", version(), commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
