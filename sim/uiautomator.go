package sim

import (
	"context"
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"

	"droidscene/sim/internal/scene"
	"droidscene/sim/internal/shell"
)

type viewNode struct {
	Index       int        `xml:"index,attr"`
	Text        string     `xml:"text,attr"`
	ID          string     `xml:"resource-id,attr"`
	Class       string     `xml:"class,attr"`
	Package     string     `xml:"package,attr"`
	Description string     `xml:"content-desc,attr"`
	Checkable   bool       `xml:"checkable,attr"`
	Checked     bool       `xml:"checked,attr"`
	Clickable   bool       `xml:"clickable,attr"`
	Enabled     bool       `xml:"enabled,attr"`
	Focused     bool       `xml:"focused,attr"`
	Scrollable  bool       `xml:"scrollable,attr"`
	Selected    bool       `xml:"selected,attr"`
	Password    bool       `xml:"password,attr"`
	Bounds      string     `xml:"bounds,attr"`
	Hint        string     `xml:"hint,attr,omitempty"`
	Children    []viewNode `xml:"node"`
}

var (
	notInID = regexp.MustCompile(`[^a-z0-9]+`)
	// anrIDs are Android's own ids for the buttons of its not-responding dialog.
	anrIDs = map[string]string{"Wait button": "aerr_wait", "Close app button": "aerr_close", "dialog title": "alertTitle"}
)

func (p *Phone) node(c *canvas, e scene.Element) viewNode {
	pkg, id := p.front, notInID.ReplaceAllString(strings.ToLower(e.Name), "_")
	if p.anr != "" {
		pkg, id = "android", either(anrIDs[e.Name] != "", anrIDs[e.Name], id)
	} else if p.locked {
		pkg = systemUI
	}
	x, y := e.Box.Center()
	n := viewNode{Text: e.Text, ID: pkg + ":id/" + id, Class: "android.widget." + e.Class, Package: pkg, Checked: e.On, Enabled: true,
		Checkable: e.Class == "Switch", Scrollable: e.Class == "ListView" || e.Class == "HorizontalScrollView",
		Clickable: c.under(x, y, takesTaps).name == e.Name, Focused: e.Focused, Password: e.Secret, Bounds: brackets(e.Box.Pixels(p.scale()))}
	switch {
	case e.Class == "ImageButton":
		n.Text, n.Description = "", e.Text
	case e.Text == "": // an empty field gives its hint as its text
		n.Text = e.Hint
	}
	if p.options.API >= 34 {
		n.Hint = e.Hint
	}
	return n
}

// hierarchy is the active window's views as XML, or nil if the screen is never idle.
func (p *Phone) hierarchy() []byte {
	if p.quirks.Ticker || !p.app.loading.IsZero() && p.quirks.Loading > p.options.Costs.Dump {
		return nil
	}
	// The tool waits for the screen to be idle, so no slide shows in its result.
	moving := p.slide
	p.slide = slide{}
	c := p.layout()
	p.slide = moving
	root := p.node(c, scene.Element{Name: "content", Box: c.Size, Class: "FrameLayout"})
	for _, e := range c.Elements {
		if !e.System {
			child := p.node(c, e)
			child.Index = len(root.Children)
			root.Children = append(root.Children, child)
		}
	}
	text, _ := xml.Marshal(struct {
		XMLName  xml.Name `xml:"hierarchy"`
		Rotation int      `xml:"rotation,attr"`
		Root     viewNode `xml:"node"`
	}{Rotation: p.rotation, Root: root})
	return append([]byte(`<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>`), text...)
}

func (p *Phone) uiautomator(ctx context.Context, c *shell.Call) int {
	if c.Arg(0) != "dump" {
		return c.Unsupported()
	}
	if pause(ctx, p.options.Costs.Dump) != nil {
		return 1
	}
	file := either(strings.HasPrefix(lastArg(c), "/"), lastArg(c), "/sdcard/window_dump.xml")
	dump := locked(&p.mu, p.hierarchy)
	p.change(func() { // on leaving, the tool locks the rotation that it found
		if p.settings["system/accelerometer_rotation"] == "0" {
			p.settings["system/user_rotation"] = strconv.Itoa(p.rotation)
		}
	})
	if dump == nil {
		return c.Fail(0, "ERROR: could not get idle state.")
	}
	// Like the real tool, it claims success even if the file could not be written.
	_ = p.files.Write(file, dump)
	return c.Say("UI hierchary dumped to: %s", file) // sic
}
