package maestro

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	identifier     = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	reference      = regexp.MustCompile(`\$\{[^{}]*\}`)
	wholeReference = regexp.MustCompile(`^\$\{[^{}]*\}$`)
)

// escape keeps text from being read as a variable.
func escape(text string) string { return strings.ReplaceAll(text, "${", "${$}{") }

// A param is a variable that a file declares under "env", or that a subflow takes from its caller.
type param struct {
	name, value string // the value is its default
	comment     string
	declared    bool
	fixed       bool // the file's value overrides the caller's
	required    bool // some use of it has no default
}

// fallback is what a caller that lacks the variable passes, or nil if it must have it.
func (p param) fallback() *string {
	if p.required {
		return nil
	}
	if m := ownDefault.FindStringSubmatch(p.value); m != nil && m[1] == p.name {
		return &m[2]
	}
	return new("")
}

var ownDefault = regexp.MustCompile(`^\$\{(\w+):-([^{}]*)\}$`)

func (c *converter) param(name string) *param {
	if i := slices.IndexFunc(c.params, func(p param) bool { return p.name == name }); i >= 0 {
		return &c.params[i]
	}
	return nil
}

func (c *converter) isLocal(name string) bool {
	_, isLocal := c.local[name]
	return isLocal
}

// variable refers to a name. In a subflow, one that it does not declare becomes a parameter.
func (c *converter) variable(name string, fallback *string) string {
	if value, isLocal := c.local[name]; isLocal && (value != "" || fallback == nil) {
		return value
	} else if isLocal {
		return *fallback
	}
	if c.param(name) == nil && c.asFlow() && !slices.Contains(c.results, name) {
		c.params = append(c.params, param{name: name})
	}
	if p := c.param(name); p != nil && !p.declared {
		p.required = p.required || fallback == nil
	}
	if fallback == nil {
		return "${" + name + "}"
	}
	return "${" + name + ":-" + *fallback + "}"
}

// declare takes in one entry of the header's "env", and reports whether it could.
func (c *converter) declare(name, written *yaml.Node) bool {
	// A default cannot use another parameter, so the earlier ones are written out.
	c.local = map[string]string{}
	for _, p := range c.params {
		if p.declared && c.asFlow() {
			c.local[p.name] = p.value
		}
	}
	known := len(c.params)
	value := c.arguments(mapping(name.Value, written))[name.Value]
	if c.local, c.params = nil, c.params[:known]; c.fault != nil {
		return false
	}
	before, after := takeComments(&yaml.Node{Content: steps{name, written}})
	p := param{name: name.Value, value: value, declared: true, comment: joinComments(append(before, after...)...),
		fixed: !strings.Contains(value, "${"+name.Value+":-") && !strings.Contains(value, "${"+name.Value+"}"), required: value == "${"+name.Value+"}"}
	if m := ownDefault.FindStringSubmatch(value); !c.asFlow() && m != nil && m[1] == p.name {
		p.value = m[2] // every entry of our "env" is a default
	} else if !c.asFlow() && p.required {
		return true
	}
	c.params = append(slices.DeleteFunc(c.params, func(other param) bool { return other.name == p.name }), p)
	return true
}

// declared writes the file's variables, as an "env" or as "params".
func (c *converter) declared() *yaml.Node {
	all := mapping()
	for _, p := range c.params {
		value := node(p.value)
		switch {
		case p.required:
			value = node("${" + p.name + "}")
		case !p.declared:
			value = node("${" + p.name + ":-}")
		case p.value == "" && !c.asFlow():
			value.Style = yaml.DoubleQuotedStyle
		}
		key := node(p.name)
		key.HeadComment = p.comment
		add(all, key, value)
	}
	return all
}

// Our selectors take a variable's value as it is.
var looksLikePattern = regexp.MustCompile(`\.[*+]|\\[dws]|\(.*\|.*\)`)

// arguments converts an "env".
func (c *converter) arguments(env *yaml.Node) map[string]string {
	given := map[string]string{}
	if env != nil && env.Kind != yaml.MappingNode {
		c.fail(`"env" must be a mapping`)
	}
	for name, value := range pairs(env) {
		if !identifier.MatchString(name.Value) {
			c.fail("%.60q cannot be a variable's name", name.Value)
		}
		if given[name.Value] = c.textOf(value); looksLikePattern.MatchString(given[name.Value]) {
			c.note(`%s looks like a regular expression, but a selector takes a variable as plain text; write "matches: ${%[1]s}" where it is used`, name.Value)
		}
	}
	return given
}

// with converts a block in which more variables have values.
func (c *converter) with(given map[string]string, convert func() steps) steps {
	outer := c.local
	defer func() { c.local = outer }()
	c.local = map[string]string{}
	maps.Copy(c.local, outer)
	maps.Copy(c.local, given)
	return convert()
}

// result notes that a step gives name a value.
func (c *converter) result(name string) string {
	if !slices.Contains(c.results, name) {
		c.results = append(c.results, name)
	}
	return name
}

func (c *converter) set(name string, value *yaml.Node) *yaml.Node {
	step := mapping("name", c.result(name))
	step.Content = append(steps{node("set"), value}, step.Content...)
	return step
}
