package loop

import (
	"context"
	"errors"
	"io"

	"droidscene/action"
	"droidscene/adb"
)

// A FileSaver keeps what write produces under a relative name, and returns its path.
type FileSaver func(ctx context.Context, name string, write func(io.Writer) error) (path string, err error)

// setDevice changes what the step names, and stops at the first thing that the device refuses.
func (c *commands) setDevice(ctx context.Context, m *move) error {
	for _, setting := range []struct {
		name string
		set  func() error
	}{
		{"orientation", func() error { return c.dev.SetOrientation(ctx, adb.Orientation(m.call.Text("orientation"))) }},
		{"darkMode", func() error { return c.dev.SetDarkMode(ctx, m.call.Flag("darkMode")) }},
		{"fontScale", func() error { return c.dev.SetFontScale(ctx, m.call.Number("fontScale")) }},
		{"locale", func() error { return c.setLocale(ctx, m) }},
		{"location", func() error {
			latitude, longitude, err := action.ParseLocation(m.call.Text("location"))
			if err != nil {
				return err
			}
			return c.dev.SetLocation(ctx, latitude, longitude)
		}},
		{"network", func() error {
			network := m.call.Text("network")
			return c.dev.SetNetwork(ctx, network == "on" || network == "wifi", network == "on" || network == "mobile")
		}},
	} {
		if !m.call.Has(setting.name) {
			continue
		}
		if err := setting.set(); err != nil {
			return err
		}
	}
	return nil
}

// setLocale may not know the app under test yet: that is then either the one in front or the next one launched.
func (c *commands) setLocale(ctx context.Context, m *move) error {
	locale := m.call.Text("locale")
	if m.call.Has("app") {
		return c.dev.SetLocale(ctx, c.text(m, "app"), locale)
	}
	app := c.crashes.App()
	if err := c.dev.SetLocale(ctx, app, locale); err != nil || app != "" {
		return err
	}
	front, err := c.dev.Capture(ctx)
	if errors.Is(err, adb.ErrBlack) {
		return errors.New(`cannot tell whose locale to set, since the screen cannot be seen; name the "app"`)
	} else if err != nil {
		return err
	}
	if front.Package() == "" || adb.IsSystem(front.Package()) {
		c.log.Note(`no app is in front, so this is for the next one that "launch" opens`)
		return nil
	}
	return c.dev.SetLocale(ctx, front.Package(), locale)
}

func (c *commands) revoke(ctx context.Context, m *move) error {
	return c.dev.Revoke(ctx, c.text(m, "app"), m.call.List("permissions"))
}

func (c *commands) uninstall(ctx context.Context, m *move) error {
	return c.dev.Uninstall(ctx, c.text(m, "app"))
}

func (c *commands) pullFile(ctx context.Context, m *move) error {
	if c.saveFile == nil {
		return errors.New("pullFile has nowhere to keep the file: set Options.SaveFile, or call Pull on the device")
	}
	name, err := action.PulledName(m.call)
	if err != nil {
		return err
	}
	path, err := c.saveFile(ctx, name, func(w io.Writer) error { return c.dev.Pull(ctx, c.text(m, "from"), w) })
	if err == nil {
		m.value = path
	}
	return err
}
