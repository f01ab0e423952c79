package sim

import "fmt"

// Content makes the app's pages more like those of a real one.
type Content struct {
	Visitors int  // if not 0, each page ends in a line with this count; change it between runs
	Photos   bool // a photograph lies behind the lower third of each page, so captures compress badly
}

// drawContent draws at the bottom of a page's body, and returns what is left for the page.
func (p *Phone) drawContent(c *canvas, body rect) rect {
	content := p.quirks.Content
	if content.Visitors > 0 {
		const height = 24
		body.H -= height
		c.Text(margin, body.Bottom()+height/2, fmt.Sprintf("%d people are booking now", content.Visitors), plain(12, muted))
	}
	if content.Photos {
		c.Photo(rect{Y: body.Bottom() - body.H/3, W: body.W, H: body.H / 3}, 0, len(c.Screen))
	}
	return body
}
