package action

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

// A Call is one use of a step, with checked arguments. Make it with Def.Bind or New.
type Call struct {
	Def  *Def
	Args map[string]any // only what was given, by parameter name, in each Kind's type
}

// Args are a step's arguments before they are checked.
type Args = map[string]any

// New binds a step of the built-in table.
func New(name string, args Args) (Call, error) { return Builtin.Bind(name, args) }

// Name is the step's Def.Name.
func (c Call) Name() string { return c.Def.Name }

// Has reports whether the argument was given.
func (c Call) Has(name string) bool { return c.Args[name] != nil }

// With returns a copy of the call with one argument, of the right type, replaced.
func (c Call) With(name string, value any) Call {
	args := Args{}
	maps.Copy(args, c.Args)
	args[name] = value
	return Call{c.Def, args}
}

func arg[T any](c Call, name string) T {
	value := c.Args[name]
	if value == nil {
		p, _ := c.Def.Param(name)
		value = p.Default
	}
	typed, _ := value.(T)
	return typed
}

// Text returns a Text, Choice, Keys or File argument. Like the other getters, it
// falls back on the parameter's default and then on the zero value.
func (c Call) Text(name string) string { return arg[string](c, name) }

// Number returns a Number argument.
func (c Call) Number(name string) float64 { return arg[float64](c, name) }

// Count returns a Count argument.
func (c Call) Count(name string) int { return int(c.Number(name)) }

// Duration returns a Millis argument.
func (c Call) Duration(name string) time.Duration {
	return time.Duration(c.Number(name) * float64(time.Millisecond))
}

// Flag returns a Flag argument.
func (c Call) Flag(name string) bool { return arg[bool](c, name) }

// List returns a List, FileList or Argv argument.
func (c Call) List(name string) []string { return arg[[]string](c, name) }

// TextMap returns a TextMap argument.
func (c Call) TextMap(name string) map[string]string { return arg[map[string]string](c, name) }

// Prompt returns a Words or Target argument.
func (c Call) Prompt(name string) Prompt { return arg[Prompt](c, name) }

// Targets names the Target arguments that were given, in the table's order.
func (c Call) Targets() []string {
	var names []string
	for _, p := range c.Def.Params {
		if p.Kind == Target && c.Has(p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// PlainArgs returns the arguments with each prompt as its words alone.
func (c Call) PlainArgs() Args {
	args := Args{}
	for name, value := range c.Args {
		if prompt, ok := value.(Prompt); ok {
			value = prompt.Text
		}
		args[name] = value
	}
	return args
}

// NeedsModel reports whether the call asks a model, unless it is replayed.
func (c Call) NeedsModel() bool { return c.Def.Model || len(c.Targets()) > 0 }

// Locates reports whether the call may ask a model where something is.
func (c Call) Locates() bool { return c.Name() == Act || len(c.Targets()) > 0 }

// String describes the call for people: `aiInput the email field, value "ada"`.
func (c Call) String() string {
	var main string
	var rest []string
	for _, p := range c.Def.Params {
		value := c.Args[p.Name]
		if prompt, ok := value.(Prompt); ok {
			value = prompt.Text
		}
		text, isText := value.(string)
		switch {
		case value == nil || p.Option:
		case p.Kind == View:
			rest = append(rest, fmt.Sprintf("%s (%s)", p.Name, strings.TrimPrefix(c.View(p.Name).String(), Selector.Key()+" ")))
		case p.Name == c.Def.Main && isText:
			main = text
		case p.Name == c.Def.Main:
			encoded, _ := json.Marshal(value)
			main = string(encoded)
		case isText && p.Kind != Choice:
			rest = append(rest, fmt.Sprintf("%s %q", p.Name, text))
		default:
			rest = append(rest, fmt.Sprint(p.Name, " ", value))
		}
	}
	if main != "" {
		rest = append([]string{main}, rest...)
	}
	return strings.TrimSpace(c.Def.Key() + " " + strings.Join(rest, ", "))
}
