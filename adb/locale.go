package adb

import (
	"context"
	"fmt"
	"regexp"

	"golang.org/x/text/language"
)

var appLocales = regexp.MustCompile(`Locales for .* are \[(.*)\]`)

// SetLocale sets an app's language to a tag such as "de-DE", until Close. With
// no app, it is that of the next one launched.
func (d *Device) SetLocale(ctx context.Context, app, locale string) error {
	if err := d.needsAPI(apiAppLocale, "13", "set an app's locale"); err != nil {
		return err
	}
	// Android takes what it cannot read, such as de_DE, for "undetermined". Raw leaves old codes as they are.
	tag, err := language.Raw.Parse(locale)
	if err != nil {
		return fmt.Errorf("cannot set the locale to %.40q: give a language tag such as de-DE", locale)
	}
	if app == "" {
		d.state.mu.Lock()
		defer d.state.mu.Unlock()
		d.state.nextLocale = tag.String()
		return nil
	}
	pkg, err := d.installedPackage(ctx, app)
	if err != nil {
		return err
	}
	// For an app that is missing, both commands complain and exit with 0.
	task, get, set := "set the locale of "+pkg+" (is it installed?)", "cmd locale get-app-locales "+pkg, "cmd locale set-app-locales "+pkg
	before, err := d.read(ctx, task, get, appLocales)
	if err != nil {
		return err
	}
	if before == "" {
		d.addCleanup(set)
	} else {
		d.addCleanup(set + " --locales " + Quote(before))
	}
	after, err := d.read(ctx, task, set+" --locales "+Quote(tag.String())+" && "+get, appLocales)
	if err != nil {
		return err
	} else if after == "" {
		return fmt.Errorf("cannot set the locale of %s: Android did not keep it", pkg)
	}
	d.state.mu.Lock()
	defer d.state.mu.Unlock()
	if d.state.locales == nil {
		d.state.locales = map[string]string{}
	}
	d.state.locales[pkg] = tag.String()
	return nil
}

func (d *Device) useNextLocale(ctx context.Context, pkg string) error {
	d.state.mu.Lock()
	locale := d.state.nextLocale
	if pkg != "" {
		d.state.nextLocale = ""
	}
	d.state.mu.Unlock()
	if locale == "" || pkg == "" {
		return nil
	}
	return d.SetLocale(ctx, pkg, locale)
}

// renewLocales sets the locales again, since Android forgets an app's along with its data.
func (d *Device) renewLocales(ctx context.Context) error {
	d.state.mu.Lock()
	defer d.state.mu.Unlock()
	for pkg, locale := range d.state.locales {
		if err := d.manage(ctx, "set the locale of "+pkg, "cmd locale set-app-locales "+pkg+" --locales "+Quote(locale), ""); err != nil {
			return err
		}
	}
	return nil
}
