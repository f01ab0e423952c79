package maestro

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"droidscene/action"
)

// copiedText is the result that stands for Maestro's own clipboard.
const copiedText = "copiedText"

func input(text string) steps { return steps{mapping("aiInput", mapping("value", text))} }

var notInWord = regexp.MustCompile(`[^\pL\pN]+`)

func random(kind string) func(*converter, *options) steps {
	return func(c *converter, o *options) steps {
		name := "random." + kind
		if kind == "letters" || kind == "digits" {
			length := string(cmp.Or(o.number("length"), "8"))
			if n, err := strconv.Atoi(length); err != nil || n < 1 || n > 999 {
				return c.fail(`"length" must be a number from 1 to 999`)
			}
			name += strings.TrimLeft(length, "0")
		}
		// One name has one value in a run, so each use gets a name of its own.
		if c.asFlow() {
			name += "." + notInWord.ReplaceAllString(c.name, "_")
		}
		if c.randoms[name]++; c.randoms[name] > 1 {
			name += fmt.Sprint(".", c.randoms[name])
		}
		return input("${" + name + "}")
	}
}

func (c *converter) eraseText(o *options) steps {
	// Maestro's default count, which is how a flow empties a field.
	const wholeField = 50
	count := o.number("charactersToErase")
	switch n, err := strconv.Atoi(string(count)); {
	case count == "" || n >= wholeField:
		return steps{node("aiClearInput")}
	case n == 1:
		return steps{mapping("aiKeyboardPress", "Backspace")}
	case err != nil || n <= 5:
		return steps{mapping("repeat", count, "flow", steps{mapping("aiKeyboardPress", "Backspace")})}
	default:
		return shell("input keyevent" + strings.Repeat(" DEL", n))
	}
}

func (c *converter) hideKeyboard(*options) steps {
	if c.previous != nil && get(c.previous, "aiInput") != nil && get(c.previous, "autoDismissKeyboard") == nil {
		add(c.previous, "autoDismissKeyboard", true)
		return nil
	}
	c.remark("hideKeyboard presses Back, as it does in Maestro")
	return steps{node("AndroidBackButton")}
}

func (c *converter) pressKey(o *options) steps {
	key := o.need("key")
	switch name := strings.ToLower(key); {
	case name == "back":
		return steps{node("AndroidBackButton")}
	case name == "home":
		return steps{node("AndroidHomeButton")}
	case name == "lock":
		key = "SOFT_SLEEP"
	case strings.HasPrefix(name, "remote "):
		key = key[len("remote "):]
	}
	if _, err := action.ParseKeys(key); err != nil && !wholeReference.MatchString(key) {
		c.fail("it %v", err)
	}
	return steps{mapping("aiKeyboardPress", key)}
}

func (c *converter) copyText(o *options) steps {
	return steps{add(viewStep("readText", c.selector(o), "timeout", o.timeout()), "name", c.result(copiedText))}
}

func (c *converter) extractText(o *options) steps {
	name := cmp.Or(o.text("outputVariable"), "aiOutput")
	if !identifier.MatchString(name) {
		return c.fail(`"outputVariable" must be one word`)
	}
	return steps{mapping("aiString", o.need("query"), "name", c.result(name))}
}
