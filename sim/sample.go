package sim

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"

	"droidscene/sim/internal/scene"
)

// A Sample is a made-up screen with exact labels, for measuring a model.
type Sample struct {
	Image      *image.RGBA // shared: do not change it
	Density    int
	Targets    []Target
	Statements []Statement // about as many true as false
}

// A Target is something to find on a Sample.
type Target struct {
	Name    string // in plain words, such as "the Checkout button"
	Box     image.Rectangle
	Anchors []image.Rectangle // whatever else its name mentions
}

// A Statement is a claim about a Sample.
type Statement struct {
	Text    string
	True    bool
	Anchors []image.Rectangle // what decides it; none for an absence
}

const (
	sampleWidth, sampleHeight = 360, 800
	librarySize               = 32
)

// sampleLibrary draws the samples that a client in another process may show to the stand-in.
func sampleLibrary() {
	for seed := range uint64(librarySize) {
		NewSample(seed, sampleWidth)
	}
}

var (
	sampleTitles   = strings.Split("Account,Your order,Library,Workouts,Inbox,Recipes,Garden,Podcasts,Deliveries,Budget", ",")
	sampleButtons  = strings.Split("Checkout,Continue,Share,Delete,Upload,Refresh,Subscribe,Archive,Invite,Export,Retry,Skip,Print,Rename,Follow,Pay now,Log out,Help", ",")
	sampleFields   = strings.Split("Username,Phone,Street,Postcode,Company,Nickname,Coupon,Website", ",")
	sampleSwitches = strings.Split("Bluetooth,Reminders,Autoplay,Location,Backups,Vibration,Captions,Roaming", ",")
	sampleItems    = strings.Split("Basil,Candle,Notebook,Umbrella,Lantern,Teapot,Compass,Blanket,Pencil,Sandals,Helmet,Hammock", ",")
	sampleAmounts  = strings.Split("Subtotal,Shipping,Discount,Deposit,Refund,Tip", ",")
	sampleBrands   = []scene.Color{0x3457D5, 0x8E3BA8, 0xB8481C, 0x1E7A46, 0xB02A5B, 0x37474F}
)

// A sampler draws one sample, block by block.
type sampler struct {
	*canvas
	*rand.Rand
	column             rect
	brand, text, field scene.Color
	used               []string
	statements         []Statement
	scale              float64 // pixels a dp
}

// NewSample draws the screen for a seed: width pixels wide, and 20/9 of that high.
// The stand-in model recognises every sample drawn in its own process, and those
// with seeds below 32 wherever they were drawn.
func NewSample(seed uint64, width int) Sample {
	s := &sampler{canvas: &canvas{Scene: scene.New(sampleWidth, sampleHeight)}, Rand: rand.New(rand.NewPCG(seed, 1)), text: ink, field: white, scale: float64(width) / sampleWidth}
	background := paper
	if s.brand = sampleBrands[s.IntN(len(sampleBrands))]; s.IntN(4) == 0 {
		background, s.text, s.field = 0x1E2326, 0xECEFF0, 0x2E3538
	}
	s.Screen = "sample"
	s.Box(s.Size, 0, background)
	s.Box(rect{W: sampleWidth, H: statusBarHeight + appBarHeight}, 0, s.brand)
	title := s.fresh(sampleTitles)
	s.Text(margin, statusBarHeight+appBarHeight/2, title, bold(20, white))
	s.claim(`the screen shows "%s"`, title, s.fresh(sampleTitles), "")

	s.column = rect{X: margin, Y: statusBarHeight + appBarHeight + margin, W: sampleWidth - 2*margin}
	blocks := []func(){s.buttons, s.input, s.switches, s.items, s.amount, s.buttons, s.banner, s.input, s.switches, s.amount}
	for _, i := range s.Perm(len(blocks)) {
		if s.column.Y < 520 {
			blocks[i]()
			s.column.Y += float64(4 + s.IntN(16))
		}
	}
	s.column.Y = sampleHeight - navBarHeight - 60
	s.buttons()

	sample := Sample{Density: width * 160 / sampleWidth, Statements: s.statements}
	for _, e := range s.Elements {
		target := Target{Name: "the " + e.Name, Box: e.Box.Pixels(s.scale)}
		if _, owner, owned := strings.Cut(e.Name, " of "); owned {
			target.Anchors = s.pixels(s.BoxesOf(owner))
		}
		sample.Targets = append(sample.Targets, target)
	}
	s.statusBar(fmt.Sprintf("%d:%02d", 7+s.IntN(12), s.IntN(60)))
	s.navBar()
	sample.Image = s.Render(image.Pt(width, width*sampleHeight/sampleWidth)).Image
	return sample
}

// fresh picks a word that has not been picked before.
func (s *sampler) fresh(words []string) string {
	left := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(s.used, w) })
	s.used = append(s.used, left[s.IntN(len(left))])
	return s.used[len(s.used)-1]
}

// claim makes a statement with the true word or the false one, by turns.
// It is about the named element's state, or with no name about whether the word is there.
func (s *sampler) claim(format, truth, lie, element string) {
	holds := len(s.statements)%2 == 0
	read := either(holds, s.BoxesOf(truth), nil)
	if e := s.Find(element); e != nil {
		read = []rect{e.Box}
	}
	s.statements = append(s.statements, Statement{fmt.Sprintf(format, either(holds, truth, lie)), holds, s.pixels(read)})
}

func (s *sampler) pixels(boxes []rect) (all []image.Rectangle) {
	for _, box := range boxes {
		all = append(all, box.Pixels(s.scale))
	}
	return all
}

func (s *sampler) buttons() {
	row, count := take(&s.column, float64(36+4*s.IntN(4)), 0), 1+s.IntN(3)
	row.W = (row.W+10)/float64(count) - 10
	for i := range count {
		style := either(i == count-1, buttonStyle{s.brand, white}, buttonStyle{s.brand.Fade(0.2), s.text})
		s.button(row.Move(float64(i)*(row.W+10), 0), s.fresh(sampleButtons), style, nil)
	}
	s.claim("the %s button is visible", s.used[len(s.used)-1], s.fresh(sampleButtons), "")
}

func (s *sampler) input() {
	box, hint := take(&s.column, 50, 0), s.fresh(sampleFields)
	s.Box(box, 8, muted)
	s.Box(box.Inset(1), 7, s.field)
	s.Text(box.X+14, box.Y+25, hint, plain(16, muted))
	s.Mark(scene.Element{Name: hint + " field", Box: box})
}

func (s *sampler) switches() {
	for range 1 + s.IntN(2) {
		name, on, row := s.fresh(sampleSwitches), s.IntN(2) == 0, take(&s.column, 46, 0)
		s.Text(row.X, row.Y+23, name, plain(16, s.text))
		track := rect{X: row.Right() - 48, Y: row.Y + 9, W: 48, H: 28}
		s.Box(track, 14, either(on, s.brand, 0x9AA5A8))
		s.Dot(track.X+either(on, 34.0, 14), track.Y+14, 10, white)
		s.Mark(scene.Element{Name: name + " switch", Box: track, On: on})
		s.claim("the "+name+" switch is %s", either(on, "on", "off"), either(on, "off", "on"), name+" switch")
	}
}

func (s *sampler) items() {
	verb := []string{"Add", "Edit", "Buy"}[s.IntN(3)]
	for range 2 + s.IntN(2) {
		name, row := s.fresh(sampleItems), take(&s.column, 52, 4)
		s.Box(row, 10, s.field)
		s.Photo(rect{X: row.X + 6, Y: row.Y + 6, W: 40, H: 40}, 8, s.IntN(100))
		s.Text(row.X+58, row.Y+26, name, plain(16, s.text))
		s.namedButton(verb+" button of "+name, rect{X: row.Right() - 68, Y: row.Y + 10, W: 60, H: 32}, verb, buttonStyle{s.brand, white}, nil)
	}
	s.claim(`the screen shows "%s"`, s.used[len(s.used)-1], s.fresh(sampleItems), "")
}

func (s *sampler) amount() {
	name, row, cents := s.fresh(sampleAmounts), take(&s.column, 32, 0), 100+s.IntN(9000)
	dollars := func(cents int) string { return fmt.Sprintf("$%d.%02d", cents/100, cents%100) }
	s.Text(row.X, row.Y+16, name, plain(15, s.text))
	s.labelRight(name+" amount", row.Right(), row.Y+16, dollars(cents), bold(16, s.text))
	s.claim("the "+name+` amount is "%s"`, dollars(cents), dollars(cents+100), name+" amount")
}

func (s *sampler) banner() { s.Photo(take(&s.column, float64(70+s.IntN(50)), 0), 12, s.IntN(100)) }
