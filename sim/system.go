package sim

import "droidscene/sim/internal/scene"

const pinField = "PIN field"

func (c *canvas) wallpaper() {
	const bands = 20
	for i := range bands {
		shade := scene.Color(0x16324F + i*0x010402)
		c.Box(rect{Y: float64(i) * c.Size.H / bands, W: c.Size.W, H: c.Size.H / bands}.Inset(-1), 0, shade)
	}
}

func (p *Phone) drawLauncher(c *canvas) {
	c.wallpaper()
	heading := "Good morning"
	if p.page().screen == Recents {
		heading = "Recent apps"
	}
	c.label("title", 28, 84, heading, plain(28, white))
	for i, app := range []struct{ name, pkg string }{{"Railhop", App}, {"Settings", SettingsApp}} {
		icon := rect{X: 32 + 92*float64(i), Y: 140, W: 60, H: 60}
		if x, y := icon.Center(); app.pkg == App {
			c.logo(icon)
		} else {
			c.Box(icon, 17, muted)
			c.Dot(x, y, 17, white)
			c.Dot(x, y, 8, muted)
		}
		c.Centered(icon.Move(0, 46), app.name, plain(13, white))
		c.tappable(scene.Element{Name: app.name + " icon", Box: icon, Text: app.name, Class: "TextView"}, func() { p.launch(app.pkg) })
	}
}

func (p *Phone) recents() {
	if !p.locked {
		p.navigate(true, func() { p.front, p.tasks[LauncherApp] = LauncherApp, []*page{{screen: Launcher}, {screen: Recents}} })
	}
}

func (p *Phone) drawLock(c *canvas) {
	c.wallpaper()
	c.labelCentered("title", c.Size.W/2, 90, p.clock, plain(56, white))
	if p.focus == p.field(pinField) {
		p.drawField(c, rect{X: c.Size.W/2 - 100, Y: 150, W: 200, H: 50}, pinField)
	} else {
		c.labelCentered("hint", c.Size.W/2, 160, "Swipe up to unlock", plain(15, white))
	}
}

// dismissLock unlocks a phone that has no PIN, and otherwise asks for it.
func (p *Phone) dismissLock() {
	if p.locked = p.locked && p.options.PIN != ""; p.locked && !p.asleep {
		p.focus = p.field(pinField)
	}
}

func (p *Phone) submitPIN() {
	if p.locked = string(p.field(pinField).text) != p.options.PIN; !p.locked {
		p.blur()
	}
	p.forget(pinField)
}

var settingsPages = [][]string{
	{"Network & internet", "Wi-Fi", "Airplane mode"},
	{"Battery", "Battery Saver", "Battery percentage"},
	{"Display", "Dark theme", "Auto-rotate screen"},
	{"About phone"},
	{"Apps"}, {"Notifications"}, {"Storage"}, {"Sound"}, {"Wallpaper"}, {"Accessibility"}, {"Security"}, {"Location"}, {"Accounts"}, {"System"},
}

func (p *Phone) drawSettings(c *canvas, at rect) float64 {
	topic := p.page().topic
	switch topic {
	case "":
		c.button(take(&at, 48, 12), "Search settings", secondary, func() { p.push(Settings, "Search") })
	case "Search":
		p.drawField(c, take(&at, 48, 12), searchField)
	case "Battery":
		c.label("charge", at.X, take(&at, 64, 8).Y+32, "87%", plain(40, ink))
	}
	for _, entry := range settingsPages {
		row := rect{X: at.X, Y: at.Y, W: at.W, H: 60}
		switch topic {
		case "":
			c.card(row)
			c.Text(row.X+margin, row.Y+30, entry[0], plain(17, ink))
			c.chevron(row.Right()-24, row.Y+30, 1, muted)
			c.tappable(scene.Element{Name: entry[0] + " row", Box: row, Text: entry[0], Class: "TextView"}, func() { p.push(Settings, entry[0]) })
			at.Y += 68
		case entry[0]:
			for _, name := range entry[1:] {
				p.drawSwitch(c, rect{X: at.X, Y: at.Y, W: at.W, H: 56}, name)
				at.Y += 56
			}
		}
	}
	if topic == "About phone" {
		for _, fact := range [][2]string{{"Model name", p.options.Model}, {"Android version", releases[p.options.API]}} {
			c.Text(at.X, at.Y+12, fact[0], plain(16, ink))
			c.label(fact[0], at.X, at.Y+36, fact[1], plain(14, muted))
			at.Y += 64
		}
	}
	return at.Y
}

func (p *Phone) drawSwitch(c *canvas, r rect, text string) {
	name := text + " switch"
	c.toggle(r, text, p.app.switches[name], func() { p.app.switches[name] = !p.app.switches[name] })
}
