package script

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"droidscene/action"
)

type (
	schema     = jsonschema.Schema
	properties = map[string]*schema
)

func ref(name string) *schema          { return &schema{Ref: "#/$defs/" + name} }
func typed(types ...string) *schema    { return &schema{Types: types} }
func anyOf(choices ...*schema) *schema { return &schema{AnyOf: choices} }
func listOf(item *schema) *schema      { return &schema{Types: []string{"array", "null"}, Items: item} }
func anyScalar() *schema               { return typed("string", "number", "boolean") }

func mapOf(value *schema) *schema {
	return &schema{Types: []string{"object", "null"}, AdditionalProperties: value}
}

// object is closed, so that an editor marks the keys that Load warns of.
func object(fields properties, required ...string) *schema {
	return &schema{Type: "object", Properties: fields, Required: required, AdditionalProperties: &schema{Not: &schema{}}}
}

func described(s *schema, help string) *schema {
	s.Description = help
	return s
}

// ParamSchema describes one parameter as JSON gives it.
func ParamSchema(p action.Param) *jsonschema.Schema {
	s := &schema{Type: "string", Description: p.Help}
	switch p.Kind {
	case action.Number, action.Millis:
		s.Type, s.Minimum = "number", new(p.Min)
	case action.Count:
		s.Type, s.Minimum = "integer", new(p.Min)
	case action.Flag:
		s.Type = "boolean"
	case action.List, action.FileList, action.Argv:
		s.Type, s.Items = "array", &schema{Type: "string"}
	case action.Demand:
		s.Type, s.Types = "", []string{"string", "object"}
	case action.TextMap:
		s.Type, s.AdditionalProperties = "object", &schema{Type: "string"}
	case action.Data:
		s.Type = "object" // lists work too, but some clients take only one type
	case action.View:
		s.Description += ", by its text" // as does a mapping
	}
	if p.Kind == action.Millis {
		s.Description += ", in milliseconds"
	}
	if p.Distance {
		s.Description += " (in dp)"
	}
	if p.Max > 0 {
		s.Maximum = new(p.Max)
	}
	for _, choice := range p.Choices {
		s.Enum = append(s.Enum, choice)
	}
	if p.Default != nil {
		s.Default, _ = json.Marshal(p.Default)
	}
	return s
}

// written describes a parameter as a file may give it: also as text, or through a variable.
func written(p action.Param) *schema {
	strict := ParamSchema(p)
	s := &schema{Description: strict.Description, Default: strict.Default}
	strict.Description, strict.Default = "", nil
	switch p.Kind {
	case action.Words, action.Target:
		s.Ref = ref("prompt").Ref
	case action.Number, action.Count, action.Millis:
		s.AnyOf = []*schema{strict, ref("numeral"), ref("open")}
	case action.Flag:
		s.AnyOf = []*schema{strict, {Enum: []any{"true", "false", "yes", "no", "on", "off", 0, 1}}, ref("open")}
	case action.Choice:
		for _, old := range slices.Sorted(maps.Keys(p.Renamed)) {
			strict.Enum = append(strict.Enum, old)
		}
		if p.Renamed["true"] != "" {
			strict.Type, strict.Enum = "", append(strict.Enum, true, false)
		}
		s.AnyOf = []*schema{strict, ref("open")}
	case action.View:
		s.Description, s.Ref = p.Help, ref("view").Ref
	case action.TextMap:
		s.AnyOf = []*schema{mapOf(anyScalar())}
	case action.Data:
	case action.List, action.FileList, action.Argv:
		s.AnyOf = []*schema{anyScalar(), listOf(anyScalar())}
	case action.Demand:
		s.Types = strict.Types
	default:
		s.Types = append(anyScalar().Types, "null")
	}
	return s
}

func optionSchemas(options []option) properties {
	fields := properties{}
	for _, o := range options {
		for _, name := range append([]string{o.Name}, o.Aliases...) {
			s := written(o.Param)
			if _, isMap := o.into.(*map[string]string); isMap {
				s = mapOf(anyScalar())
			} else if _, isStep := o.into.(**node); isStep {
				s = anyOf(s, ref(action.Launch+"Options"))
			} else if o.fields != nil && o.Kind == action.Flag {
				s = anyOf(s, object(optionSchemas(o.fields)))
			} else if o.fields != nil {
				s = object(optionSchemas(o.fields))
			}
			fields[name] = described(s, o.Help)
		}
	}
	return fields
}

var optional = action.Param{Kind: action.Flag, Help: "go on with the scenario if this fails"}

// optionsOf describes the keys that may stand beside a step's own key, or under it.
func optionsOf(def *action.Def) properties {
	fields := properties{keyTimeout: written(stepTimeout), keyOptional: written(optional)}
	for _, p := range def.Params {
		for _, name := range append([]string{p.Name}, p.Aliases...) {
			fields[name] = written(p)
		}
		if isPrompt(p) {
			fields[keyImages], fields[keyDownload] = ref(keyImages), typed("boolean")
		}
	}
	if def.Result {
		fields[keyName] = described(anyScalar(), "the name of the result")
	}
	if def.Model {
		fields["domIncluded"] = described(anyScalar(), "has no effect on Android")
	}
	if def.Name == action.Act {
		fields["instruction"] = ref("prompt")
	}
	return fields
}

// stepSchema has one choice for each step, which takes exactly one of its spellings.
func stepSchema(defs properties) *schema {
	steps := []*schema{typed("null"), ref("steps")}
	for _, def := range action.Builtin {
		fields, nested := optionsOf(def), def.Name+"Options"
		defs[nested] = object(optionsOf(def))
		step := object(fields)
		for _, key := range (action.Set{def}).Spellings() {
			if fields[key] != nil {
				continue
			}
			main, _ := def.Param(def.Main)
			if fields[key] = anyOf(anyScalar(), typed("null"), ref(nested)); main.Kind == action.Demand || main.Kind == action.FileList || main.Kind == action.Argv || main.Kind == action.Data {
				fields[key].AnyOf = append(fields[key].AnyOf, written(main))
			}
			fields[key].Description = def.Help
			step.OneOf = append(step.OneOf, &schema{Required: []string{key}})
			if _, err := def.Bind(nil); err == nil {
				steps = append(steps, &schema{Const: new(any(key))})
			}
		}
		defs[def.Name], steps = step, append(steps, ref(def.Name))
	}
	gherkin := optionsOf(action.Builtin.Find(action.Act))
	gherkin[keyGherkin] = described(typed("string"), "Run Given and When lines as goals, and Then lines as assertions.")
	return anyOf(append(steps,
		object(properties{keyIf: described(ref("condition"), "Run steps only if something holds."), "equals": anyScalar(), "then": ref("steps"), "else": ref("steps")}, keyIf),
		object(properties{keyRepeat: described(written(repeatTimes), "Run steps this many times, or at most so often with while or until."),
			"while": ref("condition"), "until": ref("condition"), "equals": anyScalar(), "flow": ref("steps")}, keyRepeat, "flow"),
		object(properties{keyRetry: described(written(retryTimes), "Run steps again after a failure, up to this many more times."),
			keyOptional: written(optional), "flow": ref("steps")}, keyRetry, "flow"),
		object(properties{keyForEach: described(typed("array", "string"), "Run steps for each item of a list."),
			"as": described(typed("string"), "the item's name; without it, item"), "flow": ref("steps")}, keyForEach, "flow"),
		object(properties{keyRunFlow: described(anyScalar(), "Run the steps of a flow."), "with": mapOf(&schema{})}, keyRunFlow),
		object(gherkin, keyGherkin),
		object(properties{keyFinalize: {}}, keyFinalize))...)
}

// Schema returns the JSON Schema of scenario files, as indented JSON.
func Schema() []byte {
	names := func(help string) *schema { return described(anyOf(anyScalar(), listOf(anyScalar())), help) }
	defs := properties{
		"open":      anyOf(typed("null"), &schema{Type: "string", Pattern: `\$\{.+\}`}),
		"numeral":   {Type: "string", Pattern: `^\s*([0-9.]+\s*(ms|s|m|h)?\s*)+$`},
		"steps":     listOf(ref("step")),
		"condition": anyOf(typed("string", "boolean"), ref(action.Boolean), ref(action.IsVisible)),
		keyImages:   listOf(object(properties{keyName: anyScalar(), "url": typed("string")}, "url")),
		"prompt": anyOf(anyScalar(), typed("null"),
			&schema{Type: "object", Properties: properties{"prompt": ref("prompt"), keyImages: ref(keyImages), keyDownload: typed("boolean")}}),
		"options": anyOf(typed("null"), object(optionSchemas(blockOptions(newScenario(), nil)))),
	}
	view := properties{}
	for _, p := range action.Selector.Params {
		view[p.Name] = written(p)
	}
	defs["view"] = anyOf(anyScalar(), object(view))
	defs["step"] = stepSchema(defs)

	fields := optionSchemas(fileOptions(newScenario()))
	maps.Copy(fields, properties{
		"$schema":   typed("string"),
		"android":   described(ref("options"), "options about the device"),
		"agent":     described(ref("options"), "options about the model, the cache and the report"),
		"config":    described(ref("options"), "options that android and agent beat"),
		keyEnv:      described(mapOf(&schema{}), "defaults of variables, which the environment and -e beat"),
		keyExamples: described(anyOf(typed("string"), listOf(typed("object"))), "a CSV file, relative to this one, or a list of mappings: the scenario runs once for each row"),
		keyDevice:   described(anyOf(typed("null"), ref(action.SetDevice+"Options")), "the device's settings for this scenario"),
		"secrets":   names("variables whose values only the device may see"),
		"include":   names("files whose flows, pop-up rules and secrets to use, relative to this one"),
		"flows": described(mapOf(anyOf(ref("steps"), object(properties{
			"params": described(anyOf(names(""), mapOf(&schema{})), "its parameters: names, or names with defaults"),
			"flow":   ref("steps")}, "flow"))), "lists of steps for runFlow, by name"),
		"popups": described(listOf(object(properties{keyName: anyScalar(), keyIf: ref("condition"), "then": ref("steps")}, keyIf, "then")),
			"rules for things that cover the app only sometimes"),
		"before": described(ref("steps"), "steps to run first"),
		"after":  described(ref("steps"), "steps to run last, also after a failure"),
		"tasks": described(listOf(object(properties{keyName: anyScalar(), "flow": ref("steps"),
			"continueOnError": written(action.Param{Kind: action.Flag, Help: "go on with the next task if this one fails"})}, "flow")), "the scenario's tasks, in order"),
	})
	root := object(fields)
	root.Schema, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", "droidscene scenario", defs
	root.AnyOf = []*schema{{Required: []string{"tasks"}}, {Required: []string{"flows"}}, {Required: []string{"popups"}}, {Required: []string{keyEnv}}}
	encoded, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		panic(err) // the schema is made of constants
	}
	return append(encoded, '\n')
}
