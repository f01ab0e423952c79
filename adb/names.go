package adb

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"droidscene/internal/suggest"
)

//go:embed app-names.tsv
var appNamesTable string

// builtinApps maps app names to packages.
var builtinApps = sync.OnceValue(func() map[string]string {
	apps := map[string]string{}
	for line := range strings.Lines(appNamesTable) {
		if name, pkg, found := strings.Cut(strings.TrimSpace(line), "\t"); found {
			apps[name] = pkg
		}
	}
	return apps
})

var (
	packageName = regexp.MustCompile(`^(?:android|[A-Za-z]\w*(?:\.\w+)+)$`)
	separators  = strings.NewReplacer(" ", "", "-", "", "_", "")
)

func foldName(name string) string { return separators.Replace(strings.ToLower(name)) }

// AppName returns the shortest everyday name of a package, or the package itself if it has none.
func AppName(pkg string) string {
	best := pkg
	for name, known := range builtinApps() {
		if known == pkg && (best == pkg || len(name) < len(best) || len(name) == len(best) && name < best) {
			best = name
		}
	}
	return best
}

// packageOf reads an app's name, its package or one of its components.
func (d *Device) packageOf(app string) (string, error) {
	app = strings.TrimSpace(app)
	var known []string
	for _, apps := range []map[string]string{d.options.AppNames, builtinApps()} {
		for _, name := range slices.Sorted(maps.Keys(apps)) {
			if known = append(known, name); foldName(name) == foldName(app) {
				app = apps[name]
				return checkPackage(app, nil)
			}
		}
	}
	return checkPackage(app, known)
}

func checkPackage(app string, knownNames []string) (string, error) {
	pkg, _, _ := strings.Cut(app, "/")
	if !packageName.MatchString(pkg) {
		return "", fmt.Errorf("%.100q is neither a package nor a known app: give its package, such as com.android.settings, or add it to appNameMapping%s",
			app, suggest.Hint(app, knownNames))
	}
	return pkg, nil
}
