package maestro

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Maestro looks for less long for what may be absent.
const shortTimeout = "7s"

func (o *options) timeout() plain {
	if o.optional {
		return shortTimeout
	}
	return ""
}

func tap(times int, holdMillis plain) func(*converter, *options) steps {
	return func(c *converter, o *options) steps {
		o.ignore("waitToSettleTimeoutMs", "waitUntilVisible")
		if o.flag("retryTapIfNoChange", false) {
			c.note("retryTapIfNoChange is left out: a tap is never repeated")
		}
		var round steps
		if o.get("point") != nil {
			round = c.tapPoint(o, times, holdMillis)
		} else {
			double := map[int]plain{2: "2"}[times]
			round = steps{viewStep("tapOn", c.selector(o), "times", double, "duration", holdMillis, "timeout", o.timeout())}
		}
		count := o.number("repeat")
		if count == "" || count == "1" {
			o.ignore("delay")
			return round
		}
		if delay := o.number("delay"); delay != "" {
			round = append(round, mapping("sleep", delay))
		}
		c.note("each of the repeated taps looks for its target again, and waits for the screen")
		return steps{mapping("repeat", count, "flow", round)}
	}
}

var pointPattern = regexp.MustCompile(`^\s*(\d{1,5}|\$\{\w+\})(%?)\s*,\s*(\d{1,5}|\$\{\w+\})(%?)\s*$`)

type point struct {
	x, y    plain
	percent bool
}

func (o *options) point(name string) point {
	m := pointPattern.FindStringSubmatch(o.need(name))
	if m == nil || m[2] != m[4] {
		o.c.fail(`%q must be two whole numbers, such as "50%%, 20%%" or "540, 480"`, name)
		return point{}
	}
	// To a shell, a leading zero makes a number octal.
	decimal := func(text string) plain { return plain(cmp.Or(strings.TrimLeft(text, "0"), "0")) }
	return point{decimal(m[1]), decimal(m[3]), m[2] != ""}
}

func (c *converter) tapPoint(o *options, times int, holdMillis plain) steps {
	switch at := o.point("point"); {
	case o.get("text") != nil || o.get("id") != nil:
		return c.fail("a point within a view cannot be given; describe the place in words with aiTap")
	case times > 1:
		return c.fail("a double tap needs a view or a description; use tapOn with times, or aiDoubleClick")
	case holdMillis != "":
		return c.stroke(at, at, holdMillis)
	case at.percent:
		return steps{c.helper("tap at percent", "x", at.x, "y", at.y)}
	default:
		return shell(fmt.Sprintf("input tap %s %s", at.x, at.y))
	}
}

func (c *converter) stroke(from, to point, millis plain) steps {
	switch {
	case from.percent != to.percent:
		return c.fail("the start and the end must both be percentages, or both pixels")
	case from.percent:
		return steps{c.helper("swipe by percent", "x", from.x, "y", from.y, "toX", to.x, "toY", to.y, "ms", millis)}
	}
	return shell(fmt.Sprintf("input swipe %s %s %s %s %s", from.x, from.y, to.x, to.y, millis))
}

var directions = map[string]string{"up": "up", "down": "down", "left": "left", "right": "right"}

func (c *converter) swipe(o *options) steps {
	o.ignore("waitToSettleTimeoutMs")
	millis := cmp.Or(o.number("duration"), "400")
	if o.get("start") != nil {
		return c.stroke(o.point("start"), o.point("end"), millis)
	}
	direction := o.choice("direction", directions)
	if o.get("from") == nil {
		return steps{mapping("aiSwipe", mapping("direction", direction, "duration", millis))}
	}
	view := shortest(o.view(o.get("from")))
	if view.Kind != yaml.ScalarNode {
		return c.fail("a swipe starts at something that is described in words; use aiSwipe")
	}
	c.note("the model finds where this swipe starts")
	return steps{mapping("aiSwipe", `the element "`+view.Value+`"`, "direction", direction, "duration", millis)}
}

func look(step string) func(*converter, *options) steps {
	return func(c *converter, o *options) steps {
		return steps{viewStep(step, c.selector(o), "timeout", o.timeout())}
	}
}

func (c *converter) waitUntil(o *options) (all steps) {
	for _, wait := range [][2]string{{"visible", "assertVisible"}, {"notVisible", "assertNotVisible"}} {
		if view := o.get(wait[0]); view != nil {
			all = append(all, viewStep(wait[1], o.view(view), "timeout", cmp.Or(o.number("timeout"), o.timeout())))
		}
	}
	if all == nil {
		c.fail(`"visible" or "notVisible" is missing`)
	}
	return all
}

func (c *converter) scrollUntilVisible(o *options) steps {
	o.ignore("speed", "visibilityPercentage", "waitToSettleTimeoutMs")
	if o.flag("centerElement", false) {
		c.note("centerElement is left out: scrolling stops as soon as the view shows")
	}
	direction := "down"
	if o.get("direction") != nil {
		direction = o.choice("direction", directions)
	}
	if o.get("element") == nil {
		return c.fail(`"element" is missing`)
	}
	return steps{viewStep("assertVisible", o.view(o.get("element")), "scroll", direction, "timeout", o.number("timeout"))}
}

const noDefects = "no text or element is cut off, overlaps another, or is plainly out of place"

func (c *converter) aiAssert(o *options, statement string) steps {
	if o.optional && o.get("optional") == nil {
		c.remark("this is optional, as in Maestro, so it cannot fail the test")
	}
	return steps{mapping("aiAssert", statement)}
}

func (c *converter) takeScreenshot(o *options) steps {
	if o.get("cropOn") != nil {
		c.note("cropOn is left out: the report gets the whole screen")
	}
	return steps{mapping("recordToReport", o.need("path"))}
}

func (c *converter) startRecording(o *options) steps {
	c.note("no video is recorded for %s; the report has a picture of each step", o.need("path"))
	return nil
}
