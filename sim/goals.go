package sim

import (
	"regexp"
	"slices"
	"strings"

	"droidscene/sim/internal/scene"
)

type moveKind int

const (
	finished moveKind = iota
	failed
	tapping
	typing
	scrolling
	launching
	goingBack
	goingHome
	waiting
)

// A move is the planner's next step, in no family's words yet.
type move struct {
	kind moveKind
	on   *scene.Element
	text string // to type, the side to reveal, or the app
	why  string
}

func tap(e *scene.Element) move { return move{kind: tapping, on: e, why: "Tap the " + e.Name} }

// goals are tried in this order, so that one instruction can hold several.
// Each returns the next move for the screen in the picture.
var goals = []struct {
	pattern *regexp.Regexp
	next    func(c *chat, match []string) move
}{
	{goal(`open (Railhop|Settings)`), (*chat).openApp},
	{goal(`sign in as ` + quoted + ` with (?:the )?password ` + quoted), (*chat).signIn},
	{goal(`open the (home|trains|tickets|profile|map|wallet) screen`), func(c *chat, m []string) move { return c.reach(Screen(strings.ToLower(m[1]))) }},
	{goal(`open the (Network & internet|Battery|Display|About phone) page`), (*chat).openSetting},
	{goal(`book a ticket to (\pL+)`), (*chat).book},
	{goal(`type ` + quoted + ` into ([^\n,.]+)`), (*chat).typeInto},
	{goal(`turn (on|off) ([^\n,.]+)`), (*chat).turn},
	{goal(`tap ([^\n,.]+)`), (*chat).tapOnce},
	{goal(`sign out$`), (*chat).signOut},
}

func goal(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?im)\b` + pattern) }

func (c *chat) plan(instruction string) move {
	if c.sight == nil {
		return move{kind: failed, why: "I cannot make out the screen"}
	}
	m, understood := move{}, false
	for _, g := range goals {
		match := g.pattern.FindStringSubmatch(instruction)
		if match == nil {
			continue
		}
		understood = true
		if c.sight.Busy {
			return move{kind: waiting, why: "Wait for the screen to settle"}
		} else if offer := c.sight.Find("Not now button"); offer != nil {
			return tap(offer)
		} else if m = g.next(c, match); m.kind != finished {
			return m
		}
	}
	if !understood {
		c.unknown = append(c.unknown, strings.TrimSpace(instruction))
		return move{kind: failed, why: notUnderstood}
	}
	return m
}

func (c *chat) screen() Screen { return Screen(c.sight.Screen) }

func (c *chat) inApp() bool {
	return !slices.Contains([]Screen{Launcher, Recents, Lock, Off, Settings, plainScreen}, c.screen())
}

// press taps an element, or looks for it further down.
func (c *chat) press(name string) move {
	if e := c.sight.Find(name); e != nil {
		return tap(e)
	} else if c.sight.Find("keyboard") != nil {
		return move{kind: goingBack, why: "Hide the keyboard"}
	}
	return move{kind: scrolling, text: "down", why: "Scroll down to the " + name}
}

func (c *chat) enterApp() move {
	if c.screen() == Launcher {
		return c.press("Railhop icon")
	}
	return move{kind: goingHome, why: "Go to the launcher"}
}

func (c *chat) openApp(m []string) move {
	settings := strings.EqualFold(m[1], "Settings")
	if either(settings, c.screen() == Settings, c.inApp()) {
		return move{why: m[1] + " is open"}
	}
	return move{kind: launching, text: either(settings, "Settings", App), why: "Open " + m[1]}
}

func (c *chat) openSetting(m []string) move {
	switch title := c.sight.Find("title"); {
	case c.screen() != Settings || title == nil:
		return move{kind: launching, text: "Settings", why: "Open Settings"}
	case strings.EqualFold(title.Text, m[1]):
		return move{why: "The " + m[1] + " page is open"}
	case title.Text == "Settings":
		return c.press(m[1] + " row")
	}
	return move{kind: goingBack, why: "Go back"}
}

var homeButtons = map[Screen]string{Trains: "Find trains", Tickets: "My tickets", Profile: "Profile", Map: "Map", Wallet: "Wallet"}

func (c *chat) reach(screen Screen) move {
	switch {
	case c.screen() == screen:
		return move{why: "The " + string(screen) + " screen is open"}
	case !c.inApp():
		return c.enterApp()
	case c.screen() == SignIn:
		return move{kind: failed, why: "Nobody is signed in"}
	case c.screen() == Home:
		return c.press(homeButtons[screen] + " button")
	case c.screen() == Ticket:
		return c.press("Done button")
	}
	return move{kind: goingBack, why: "Go back"}
}

// fill types a value unless the field holds it. What cannot be read is taken on trust.
func (c *chat) fill(e *scene.Element, value string) move {
	placeholder := strings.Contains(value, "${")
	typed := slices.ContainsFunc(c.replies, func(reply string) bool { return strings.Contains(reply, value) })
	if e.Text == value || c.sight.Blanked(e.Box) || (e.Secret || placeholder) && e.Text != "" || placeholder && typed {
		return move{why: "The " + e.Name + " is filled in"}
	}
	return move{kind: typing, on: e, text: value, why: "Fill in the " + e.Name}
}

func (c *chat) signIn(m []string) move {
	switch {
	case !c.inApp():
		return c.enterApp()
	case c.screen() != SignIn:
		return move{why: "Signed in"}
	case c.sight.Find("error message") != nil:
		return move{kind: failed, why: "The email or password was rejected"}
	}
	for i, name := range []string{emailField, passwordField} {
		if e := c.sight.Find(name); e == nil {
			return c.press(name)
		} else if next := c.fill(e, unquote(m[i+1])); next.kind != finished {
			return next
		}
	}
	return c.press("Sign in button")
}

func (c *chat) signOut([]string) move {
	if c.screen() == SignIn {
		return move{why: "Signed out"}
	} else if c.screen() == Home {
		return c.press("Sign out button")
	}
	return c.reach(Home)
}

func (c *chat) book(m []string) move {
	index := slices.IndexFunc(Cities, func(city string) bool { return strings.EqualFold(city, m[1]) })
	if index < 0 {
		return move{kind: failed, why: "No train goes to " + m[1]}
	}
	city := Cities[index]
	if e := c.sight.Find("destination"); e != nil && e.Text == city {
		return move{why: "The ticket to " + city + " is booked"}
	} else if c.screen() != Trains {
		return c.reach(Trains)
	} else if title := c.sight.Find("dialog title"); title != nil {
		return c.press(either(strings.Contains(title.Text, city), "Confirm button", "Cancel button"))
	}
	next := c.press("Book button of " + city)
	if trains := c.trains(); next.kind == scrolling && len(trains) > 0 && index < slices.Index(Cities, trains[0].City) {
		next.text, next.why = "up", "Scroll up to "+city
	}
	return next
}

func (c *chat) typeInto(m []string) move {
	if e := c.named(m[2]); e != nil {
		return c.fill(e, unquote(m[1]))
	}
	return move{kind: failed, why: whyMissing(m[2])}
}

func (c *chat) turn(m []string) move {
	switch e := c.named(m[2]); {
	case e == nil:
		return move{kind: failed, why: whyMissing(m[2])}
	case e.On == strings.EqualFold(m[1], "on"):
		return move{why: "The " + e.Name + " is " + m[1]}
	default:
		return tap(e)
	}
}

func (c *chat) tapOnce(m []string) move {
	if len(c.replies) > 0 || strings.Contains(c.text, "Done for you just now") { // by itself, or from the cache
		return move{why: "Tapped"}
	} else if e, _ := c.target(m[1]); e != nil {
		return tap(e)
	}
	return move{kind: failed, why: whyMissing(m[1])}
}
