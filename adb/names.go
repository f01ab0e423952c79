package adb

import (
	"context"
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

// otherMakers lists, for a package of the built-in names, those that do its job on Google's and Samsung's devices and on TVs.
var otherMakers = map[string][]string{
	"com.android.settings":     {"com.android.tv.settings"},
	"com.android.deskclock":    {"com.google.android.deskclock", "com.sec.android.app.clockpackage"},
	"com.android.contacts":     {"com.google.android.contacts", "com.samsung.android.app.contacts"},
	"com.android.fileexplorer": {"com.sec.android.app.myfiles", "com.google.android.apps.nbu.files", "com.google.android.documentsui", "com.android.documentsui"},
}

// installedPackage is packageOf, except that a built-in name such as "Clock" stands for whichever app the device has.
func (d *Device) installedPackage(ctx context.Context, app string) (string, error) {
	pkg, err := d.packageOf(app)
	others := otherMakers[pkg]
	if err != nil || others == nil || strings.HasPrefix(strings.TrimSpace(app), pkg) || slices.Contains(slices.Collect(maps.Values(d.options.AppNames)), pkg) {
		return pkg, err
	}
	out, err := d.ask(ctx, "pm list packages")
	installed := strings.Fields(out.Stdout)
	for _, candidate := range append([]string{pkg}, others...) {
		if slices.Contains(installed, "package:"+candidate) {
			return candidate, err
		}
	}
	return pkg, err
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
