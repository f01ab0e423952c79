package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"droidscene/sim/internal/scene"
)

// Cities are the destinations on the trains screen, from the top. The fare to
// the first is €42.00.
var Cities = strings.Fields(`Lisbon Porto Madrid Seville Paris Lyon Nice Geneva Zurich Milan Rome Naples Venice Vienna Graz
	Prague Brno Berlin Munich Hamburg Bruges Ghent Utrecht Aarhus Oslo Bergen Lund Turku Riga Zagreb`)

var regions = []string{"Alps", "Coast", "Lakes", "Fjords", "Islands"}

const cardPitch = 232.0

func fare(city string) int { return 19 + (23+17*slices.Index(Cities, city))%61 }

func euros(amount int) string { return fmt.Sprintf("€%d.00", amount) }

// content returns a page's title, and a function that draws it from the top of
// a column and returns where it ends.
func (p *Phone) content(pg *page) (title string, draw func(c *canvas, column rect) float64) {
	switch pg.screen {
	case SignIn:
		return "Railhop", p.drawSignIn
	case Home:
		return "Railhop", p.drawHome
	case Trains:
		return "Trains", p.drawTrains
	case Ticket:
		return "Your ticket", p.drawTicket
	case Tickets:
		return "My tickets", p.drawTickets
	case Profile:
		return "Profile", p.drawProfile
	case Map:
		return "Map", p.drawMap
	case Wallet:
		return "Wallet", p.drawWallet
	case Settings:
		return cmp.Or(pg.topic, "Settings"), p.drawSettings
	}
	return p.front, func(_ *canvas, column rect) float64 { return column.Y }
}

// take cuts a row off the top of a column, and leaves a gap after it.
func take(column *rect, height, gap float64) rect {
	row := rect{X: column.X, Y: column.Y, W: column.W, H: height}
	column.Y += height + gap
	return row
}

func (p *Phone) drawSignIn(c *canvas, at rect) float64 {
	if c.Size.H > 600 {
		header := take(&at, 132, 8)
		x, _ := header.Center()
		c.logo(rect{X: x - 32, Y: header.Y + 8, W: 64, H: 64})
		c.labelCentered("heading", x, header.Y+102, "Welcome aboard", bold(24, ink))
	}
	p.drawField(c, take(&at, 52, 12), emailField)
	p.drawField(c, take(&at, 52, 16), passwordField)
	c.button(take(&at, 48, 0), "Sign in", primary, p.signIn)
	if p.app.rejected {
		x, y := take(&at, 44, 0).Center()
		c.labelCentered("error message", x, y, "Wrong email or password", plain(14, danger))
	}
	return at.Y
}

// load shows the spinner while the app's backend works.
func (p *Phone) load(then func()) {
	p.blur()
	started := time.Now()
	p.app.loading = started
	p.after(p.options.Costs.Backend+p.quirks.Loading, func() {
		if p.app.loading.Equal(started) {
			p.app.loading = time.Time{}
			then()
		}
	})
}

func (p *Phone) signIn() {
	login := Login{string(p.field(emailField).text), string(p.field(passwordField).text)}
	p.facts.SignIns = append(p.facts.SignIns, login)
	p.load(func() {
		user, _, isEmail := strings.Cut(login.Email, "@")
		if p.app.rejected = !isEmail || login.Password == "" || login.Password == "wrong"; p.app.rejected {
			return
		}
		p.app.user = user
		p.restart(Home, false)
		if p.quirks.Offer {
			p.offer()
		}
	})
}

func (p *Phone) offer() {
	p.openDialog(&dialog{name: "offer", title: "Summer sale", message: "Night trains are half price.", buttons: []choice{{"Not now", p.closeDialog}}})
}

func (p *Phone) drawHome(c *canvas, at rect) float64 {
	c.label("greeting", at.X, take(&at, 36, 10).Y+18, "Hello, "+p.app.user, bold(24, ink))
	p.drawCarousel(c, take(&at, 150, 20))
	open := func(screen Screen) func() { return func() { p.push(screen, "") } }
	c.button(take(&at, 52, 12), "Find trains", primary, open(Trains))
	var row rect
	for i, item := range []choice{{"My tickets", open(Tickets)}, {"Profile", open(Profile)}, {"Map", open(Map)}, {"Wallet", open(Wallet)}} {
		if i%2 == 0 {
			row = take(&at, 52, 12)
			row.W = (row.W - 12) / 2
		}
		c.button(row.Move(float64(i%2)*(row.W+12), 0), item.text, secondary, item.do)
	}
	c.button(take(&at, 48, 0), "Sign out", buttonStyle{paper, muted}, func() {
		p.restart(SignIn, true)
		p.forget(emailField, passwordField)
	})
	return at.Y
}

func (p *Phone) drawCarousel(c *canvas, row rect) {
	carousel, band := &p.app.carousel, rect{Y: row.Y, W: c.Size.W, H: row.H}
	carousel.setLimit(float64(len(regions))*cardPitch - 12 - row.W)
	if every := p.quirks.Carousel; every > 0 && time.Since(p.app.turned) >= every {
		p.turnCarousel()
	}
	c.Mark(scene.Element{Name: "carousel", Box: band, Class: "HorizontalScrollView"})
	c.control(control{box: band, scroller: carousel, across: true, pager: p.quirks.Pager})
	for i, region := range regions {
		card := rect{X: row.X + float64(i)*cardPitch - p.snap(carousel.at()), Y: row.Y, W: cardPitch - 12, H: row.H}
		c.Photo(card, 16, i)
		c.Text(card.X+14, card.Bottom()-20, region, bold(18, white))
		c.tappable(scene.Element{Name: region + " card", Box: card, Text: region, Class: "TextView"}, func() { p.showToast(region + " trips open in May") })
	}
}

func (p *Phone) turnCarousel() {
	carousel := &p.app.carousel
	next := carousel.rest + cardPitch
	if carousel.limit == 0 { // not laid out yet
		carousel.limit = next
	} else if carousel.rest >= carousel.limit {
		next = 0
	}
	carousel.glide(next, p.animation())
	p.app.turned = time.Now()
}

func (p *Phone) drawTrains(c *canvas, at rect) float64 {
	c.Mark(scene.Element{Name: "train list", Box: c.Clip, Class: "ListView"})
	p.drawField(c, take(&at, 48, 12), searchField)
	wanted := strings.ToLower(string(p.field(searchField).text))
	for i := range Cities {
		if p.quirks.Reorder {
			i ^= 1
		}
		city := Cities[i]
		if !strings.Contains(strings.ToLower(city), wanted) {
			continue
		}
		row := take(&at, 76, 8)
		if row.Within(c.Clip).Empty() {
			continue
		}
		c.card(row)
		c.Mark(scene.Element{Name: city + " row", Box: row, Text: city, Class: "TextView"})
		c.Photo(rect{X: row.X + 10, Y: row.Y + 10, W: 56, H: 56}, 10, i+len(regions))
		c.Text(row.X+78, row.Y+26, city, bold(17, ink))
		c.label("price of "+city, row.X+78, row.Y+51, euros(fare(city)), bold(14, accent))
		c.Text(row.X+134, row.Y+51, fmt.Sprintf("at %02d:%02d", 6+i*25/60, i*25%60), plain(14, muted))
		c.namedButton("Book button of "+city, rect{X: row.Right() - 86, Y: row.Y + 18, W: 74, H: 40}, "Book", secondary, func() { p.askToBook(city) })
	}
	return at.Y
}

func (p *Phone) askToBook(city string) {
	book := func() {
		p.facts.Bookings, p.app.tickets = append(p.facts.Bookings, city), append(p.app.tickets, city)
		p.closeDialog()
		p.load(func() { p.push(Ticket, city) })
	}
	p.openDialog(&dialog{name: "confirm", title: "Book a ticket to " + city + "?", message: "One way, " + euros(fare(city)),
		buttons: []choice{{"Cancel", p.closeDialog}, {"Confirm", book}}})
}

func (p *Phone) drawTicket(c *canvas, at rect) float64 {
	city := p.page().topic
	index, total := slices.Index(Cities, city), fare(city)
	if p.quirks.WrongDigit {
		total++
	}
	header := take(&at, 44, 10)
	x, y := header.X+16, header.Y+22
	c.Dot(x, y, 16, brand)
	c.Line(x-7, y, x-2, y+5, 3, white)
	c.Line(x-2, y+5, x+7, y-5, 3, white)
	c.label("heading", x+28, y, "Booking confirmed", bold(22, ink))
	if c.Size.H > 600 {
		c.Photo(take(&at, 140, 12), 16, index+len(regions))
	}
	card := take(&at, 132, 20)
	c.card(card)
	for i, line := range [][2]string{{"Destination", city}, {"Seat", fmt.Sprintf("%d%c", 11+index, 'A'+index%4)}, {"Total", euros(total)}} {
		y := card.Y + 26 + 40*float64(i)
		c.Text(card.X+margin, y, line[0], plain(15, muted))
		c.labelRight(strings.ToLower(line[0]), card.Right()-margin, y, line[1], bold(18, ink))
	}
	c.button(take(&at, 48, 0), "Done", primary, func() {
		p.restart(Home, true)
		p.forget(searchField)
	})
	return at.Y
}

func (p *Phone) drawTickets(c *canvas, at rect) float64 {
	header, count := take(&at, 44, 12), fmt.Sprintf("%d tickets", len(p.app.tickets))
	if len(p.app.tickets) == 1 {
		count = "1 ticket"
	}
	c.label("ticket count", at.X, header.Y+22, count, bold(20, ink))
	c.button(rect{X: header.Right() - 110, Y: header.Y, W: 110, H: 44}, "Clear all", secondary, func() {
		p.app.tickets = nil
		p.showToast("Tickets cleared")
	})
	if p.quirks.EchoCard {
		c.label("payment line", at.X, take(&at, 32, 8).Y+16, "Card "+inFours(string(p.field(cardField).text)), plain(16, ink))
	}
	for _, city := range p.app.tickets {
		row := take(&at, 56, 8)
		c.card(row)
		c.label(city+" ticket", row.X+margin, row.Y+28, city, bold(17, ink))
		c.labelRight("price of "+city, row.Right()-margin, row.Y+28, euros(fare(city)), plain(15, muted))
	}
	return at.Y
}

func (p *Phone) drawProfile(c *canvas, at rect) float64 {
	p.drawField(c, take(&at, 52, 12), nameField)
	p.drawField(c, take(&at, 52, 12), cardField)
	p.drawField(c, take(&at, 150, 12), notesField)
	p.drawSwitch(c, take(&at, 56, 12), "Newsletter")
	c.button(take(&at, 48, 64), "Promo code", secondary, func() {
		p.openDialog(&dialog{name: "promo", title: "Enter a promo code", field: codeField, buttons: []choice{{"Cancel", p.closeDialog}, {"Apply", func() {
			p.closeDialog()
			p.showToast("Code applied")
		}}}})
	})
	c.button(take(&at, 48, 0), "Save", primary, func() { p.showToast("Profile saved") })
	return at.Y
}

func (p *Phone) drawMap(c *canvas, at rect) float64 {
	c.label("last gesture", at.X, take(&at, 24, 8).Y+12, cmp.Or(p.app.gesture, "no gesture yet"), plain(16, muted))
	area := take(&at, c.Clip.H-80-float64(p.quirks.Shift), 0)
	c.Box(area, 16, 0xD5E8D4)
	for i := 1.0; i < 4; i++ {
		c.Box(rect{X: area.X, Y: area.Y + i*area.H/4, W: area.W, H: 4}, 0, white)
		c.Box(rect{X: area.X + i*area.W/4, Y: area.Y, W: 4, H: area.H}, 0, white)
	}
	c.tappable(scene.Element{Name: "map", Box: area, Class: "View"}, func() {})
	zone := rect{X: area.Right() - 116, Y: area.Bottom() - 76, W: 100, H: 60}
	c.Box(zone, 12, brand.Fade(0.3))
	c.Centered(zone, "Drop here", bold(14, brand))
	c.tappable(scene.Element{Name: "drop zone", Box: zone, Text: "Drop here", Class: "TextView"}, func() {})
	x, y := area.X+44, area.Y+40
	if p.app.dropped {
		x, y = zone.Center()
	}
	c.Dot(x, y, 20, accent)
	c.Dot(x, y, 7, white)
	c.tappable(scene.Element{Name: "pin", Box: rect{X: x - 20, Y: y - 20, W: 40, H: 40}, Class: "ImageView"}, func() {})
	return at.Y
}

func (p *Phone) drawWallet(c *canvas, at rect) float64 {
	card := take(&at, 120, 0)
	c.Box(card, 16, accent)
	c.Text(card.X+20, card.Y+32, "Travel credit", plain(15, white))
	c.label("balance", card.X+20, card.Y+76, euros(120), bold(32, white))
	return at.Y
}
