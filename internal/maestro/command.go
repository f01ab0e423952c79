package maestro

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"droidscene/internal/suggest"
)

type steps = []*yaml.Node

// A rule converts one of Maestro's commands.
type rule struct {
	main    string // the option that "command: value" sets
	convert func(*converter, *options) steps
}

var rules map[string]rule

// The rules for blocks refer back to the table, so it cannot be a plain initial value.
func init() {
	rules = map[string]rule{
		"tapOn":              {"text", tap(1, "")},
		"doubleTapOn":        {"text", tap(2, "")},
		"longPressOn":        {"text", tap(1, "3000")},
		"assertVisible":      {"text", look("assertVisible")},
		"assertNotVisible":   {"text", look("assertNotVisible")},
		"extendedWaitUntil":  {"", (*converter).waitUntil},
		"scrollUntilVisible": {"", (*converter).scrollUntilVisible},
		"copyTextFrom":       {"text", (*converter).copyText},
		"scroll":             {"", always("aiScroll", "down")},
		"swipe":              {"", (*converter).swipe},
		"back":               {"", func(*converter, *options) steps { return steps{node("AndroidBackButton")} }},
		"pressKey":           {"key", (*converter).pressKey},
		"hideKeyboard":       {"", (*converter).hideKeyboard},

		"inputText":              {"text", func(c *converter, o *options) steps { return input(o.need("text")) }},
		"inputRandomText":        {"length", random("letters")},
		"inputRandomNumber":      {"length", random("digits")},
		"inputRandomEmail":       {"", random("email")},
		"inputRandomPersonName":  {"", random("name")},
		"inputRandomCityName":    {"", random("city")},
		"inputRandomCountryName": {"", random("country")},
		"inputRandomColorName":   {"", random("color")},
		"eraseText":              {"charactersToErase", (*converter).eraseText},
		"pasteText":              {"", func(*converter, *options) steps { return input("${" + copiedText + "}") }},
		"setClipboard":           {"text", func(c *converter, o *options) steps { return steps{c.set(copiedText, node(o.need("text")))} }},

		"launchApp":          {"appId", (*converter).launchApp},
		"stopApp":            {"appId", onApp("terminate")},
		"clearState":         {"appId", onApp("clearData")},
		"killApp":            {"appId", func(c *converter, o *options) steps { return shell("am kill " + word(c.app(o))) }},
		"setPermissions":     {"", func(c *converter, o *options) steps { return c.permissions(c.app(o), o.get("permissions")) }},
		"openLink":           {"link", (*converter).openLink},
		"openBrowser":        {"link", (*converter).openLink},
		"addMedia":           {"files", (*converter).addMedia},
		"setLocation":        {"", func(c *converter, o *options) steps { return location(o.need("latitude") + ", " + o.need("longitude")) }},
		"travel":             {"", (*converter).travel},
		"setOrientation":     {"orientation", (*converter).setOrientation},
		"setAirplaneMode":    {"value", func(c *converter, o *options) steps { return c.airplaneMode(o.choice("value", switches)) }},
		"toggleAirplaneMode": {"", (*converter).toggleAirplaneMode},
		"setDarkMode":        {"value", func(c *converter, o *options) steps { return device("darkMode", plain(o.choice("value", switches))) }},
		"takeScreenshot":     {"path", (*converter).takeScreenshot},

		"assertWithAI":          {"assertion", func(c *converter, o *options) steps { return c.aiAssert(o, o.need("assertion")) }},
		"assertNoDefectsWithAI": {"", func(c *converter, o *options) steps { return c.aiAssert(o, noDefects) }},
		"extractTextWithAI":     {"query", (*converter).extractText},

		"runFlow":    {"file", (*converter).runFlow},
		"repeat":     {"", (*converter).repeat},
		"retry":      {"", (*converter).retry},
		"assertTrue": {"condition", (*converter).assertTrue},
		"evalScript": {"script", (*converter).evalScript},
		"runScript":  {"file", (*converter).runScript},

		"waitForAnimationToEnd": {"timeout", needless("every step waits for the screen to settle", "timeout")},
		"clearKeychain":         {"", needless("it does nothing on Android")},
		"startRecording":        {"path", (*converter).startRecording},
		"stopRecording":         {"", needless("no video is recorded")},

		"assertScreenshot": {"path", impossible("droidscene does not compare screenshots; say what matters in an aiAssert")},
		"toggleDarkMode":   {"", impossible("say which mode is wanted, with setDevice")},
	}
}

// block converts a list of commands.
func (c *converter) block(commands []*yaml.Node) (all steps) {
	outerLine, outerFault, outerComments := c.line, c.fault, c.comments
	if c.depth++; c.inCommand {
		c.comments = nil
	}
	nested := c.inCommand
	c.airplane, c.previous = "", nil
	for i, command := range commands {
		if i > 0 && c.followsBlankLine(command) {
			c.comments = append(c.comments, blankLine)
		}
		c.inCommand = true
		all = append(all, c.command(command)...)
	}
	if c.depth--; nested {
		c.leftOver, c.comments = append(c.leftOver, c.comments...), outerComments
	}
	c.line, c.fault, c.inCommand, c.airplane, c.previous = outerLine, outerFault, nested, "", nil
	return all
}

func (c *converter) followsBlankLine(command *yaml.Node) bool {
	for i := min(command.Line, len(c.lines)) - 2; i >= 0; i-- {
		if line := strings.TrimSpace(c.lines[i]); !strings.HasPrefix(line, "#") {
			return line == ""
		}
	}
	return false
}

const deepest = 90

// command converts one command, with its comments.
func (c *converter) command(n *yaml.Node) steps {
	c.line, c.fault = n.Line, nil
	before, after := takeOwnComments(n)
	c.comments = append(c.comments, before...)
	comments, notes := len(c.comments), len(c.source.notes)
	converted := c.apply(n)
	if c.fault != nil {
		c.comments, c.source.notes = c.comments[:comments], c.source.notes[:notes]
		converted = steps{c.unconverted(n)}
	}
	if len(converted) > 0 {
		first := converted[0]
		first.HeadComment, c.comments = joinComments(append(c.comments, first.HeadComment)...), nil
		c.previous = converted[len(converted)-1]
	}
	c.comments, c.leftOver = slices.Concat(c.comments, c.leftOver, after), nil
	return converted
}

// takeOwnComments leaves those of inner commands, for their own steps.
func takeOwnComments(command *yaml.Node) (before, after []string) {
	var inner *yaml.Node
	for _, value := range pairs(command) {
		inner = get(value, "commands")
	}
	if inner != nil {
		kept := inner.Content
		inner.Content = nil
		defer func() { inner.Content = kept }()
	}
	return takeComments(command)
}

func (c *converter) apply(n *yaml.Node) steps {
	name, value := n.Value, (*yaml.Node)(nil)
	switch {
	case c.depth > deepest:
		return c.fail("commands are nested more than %d deep", deepest)
	case n.Kind == yaml.MappingNode && len(n.Content) == 2:
		name, value = n.Content[0].Value, n.Content[1]
	case n.Kind != yaml.ScalarNode:
		return c.fail("a command is one name, with its options indented under it")
	}
	if name == "action" && value != nil {
		name, value = strings.Replace(value.Value, "hide keyboard", "hideKeyboard", 1), nil
	}
	r, known := rules[name]
	if !known {
		return c.fail("%.60q is not a command that the import knows%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(rules))))
	}
	o := c.optionsOf(value, r.main)
	o.command = name
	if label := o.get("label"); label != nil {
		c.comments = append(c.comments, comment(label.Value))
	}
	o.optional = o.flag("optional", strings.HasSuffix(name, "WithAI"))
	converted := r.convert(c, o)
	if o.finish(); o.optional && len(converted) > 0 {
		return optional(converted)
	}
	return converted
}

// optional lets the steps of one command fail.
func optional(converted steps) steps {
	if first := converted[0]; len(converted) == 1 && first.Kind == yaml.MappingNode && !slices.Contains([]string{"if", "repeat", "runFlow"}, first.Content[0].Value) {
		if get(first, "optional") == nil {
			add(first, "optional", true)
		}
		return converted
	}
	return steps{mapping("retry", 0, "optional", true, "flow", converted)}
}

// fail marks the command as one that cannot be converted. The first reason stands.
func (c *converter) fail(format string, args ...any) steps {
	if c.fault == nil {
		c.fault = fmt.Errorf(format, args...)
	}
	return nil
}

// unconverted is the step that keeps a failed command in place.
func (c *converter) unconverted(command *yaml.Node) *yaml.Node {
	why := c.fault.Error()
	c.fault, c.source.notes = nil, append(c.source.notes, Note{File: shown(c.path), Line: c.line, Text: why, Unconverted: true})
	written, _ := dump(node(steps{command}))
	takeComments(command)
	return mapping("unconverted", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.LiteralStyle, Value: why + "\n" + string(written)})
}

func always(step ...any) func(*converter, *options) steps {
	return func(*converter, *options) steps { return steps{mapping(step...)} }
}

func impossible(why string) func(*converter, *options) steps {
	return func(c *converter, _ *options) steps { return c.fail("%s", why) }
}

// needless is a command that needs no step.
func needless(why string, ignored ...string) func(*converter, *options) steps {
	return func(c *converter, o *options) steps {
		for _, name := range ignored {
			o.get(name)
		}
		c.remark("%s is left out, since %s", o.command, why)
		return nil
	}
}

// options are those of one command. Any that no rule reads makes the command unconverted.
type options struct {
	c        *converter
	command  string
	node     *yaml.Node
	read     map[string]bool
	optional bool // the command may fail
}

func (c *converter) optionsOf(value *yaml.Node, main string) *options {
	switch {
	case isNull(value):
		value = mapping()
	case value.Kind != yaml.MappingNode && main == "":
		c.fail("its options must be a mapping")
	case value.Kind != yaml.MappingNode:
		value = &yaml.Node{Kind: yaml.MappingNode, Content: steps{node(main), value}}
	}
	return &options{c: c, node: value, read: map[string]bool{}}
}

func (o *options) get(name string) *yaml.Node {
	o.read[name] = true
	return get(o.node, name)
}

func (o *options) finish() {
	seen := map[string]bool{}
	for key := range pairs(o.node) {
		if !o.read[key.Value] {
			o.c.fail("its option %.60q cannot be converted", key.Value)
		} else if seen[key.Value] {
			o.c.fail("its option %.60q is given twice", key.Value)
		}
		seen[key.Value] = true
	}
}

// text is an option's value with its ${…} converted, or "".
func (o *options) text(name string) string { return o.c.textOf(o.get(name)) }

func (o *options) need(name string) string {
	if o.get(name) == nil {
		o.c.fail("%q is missing", name)
	}
	return o.text(name)
}

// number is a whole number or a variable, or "".
func (o *options) number(name string) plain {
	text := strings.ReplaceAll(o.text(name), "_", "")
	if _, err := strconv.ParseUint(text, 10, 31); err == nil || text == "" {
		return plain(text)
	} else if text = o.text(name); !wholeReference.MatchString(text) {
		o.c.fail("%q must be a whole number from 0, not %.40q", name, text)
	}
	return plain(text)
}

var switches = map[string]string{"enabled": "true", "disabled": "false", "true": "true", "false": "false"}

func (o *options) flag(name string, otherwise bool) bool {
	if o.get(name) == nil {
		return otherwise
	}
	return o.choice(name, switches) == "true"
}

// choice looks an option up in any letter case.
func (o *options) choice(name string, choices map[string]string) string {
	choice, known := choices[strings.ToLower(o.need(name))]
	if !known {
		o.c.fail("%q must be one of %s", name, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	}
	return choice
}

// ignore passes over options that only tune how Maestro works.
func (o *options) ignore(names ...string) {
	for _, name := range names {
		if value := o.get(name); value != nil {
			o.c.remark("%s: %s is left out", name, value.Value)
		}
	}
}
