package script

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/internal/data"
	"droidscene/internal/web"
)

// Keys that any step, or any prompt, may have.
const (
	keyName     = "name"
	keyTimeout  = "stepTimeout"
	keyOptional = "optional"
	keyImages   = "images"
	keyDownload = "convertHttpImage2Base64"
)

var stepTimeout = action.Param{Name: keyTimeout, Kind: action.Millis, Help: "how long a step may take"}

// arguments gathers one step's arguments from all the places where the format allows them.
type arguments struct {
	*reader
	step  *Action
	given map[string]*node // by parameter
}

// action reads a step of the action table. head is the pair of n that names it.
func (r *reader) action(n *node, head pair) *Action {
	def, errorsBefore := action.Builtin.Find(head.key.text), r.errorCount
	a := arguments{r, &Action{Place: r.place(n), Keep: def.Result, def: def, args: map[string]any{}}, map[string]*node{}}
	for _, p := range n.pairs {
		if p != head {
			a.option(p, def.Main)
		}
	}
	if def.Name == action.Act && n.get("instruction") != nil && a.given[def.Main] != nil {
		head.value = nil
	}
	a.main(head.value)
	a.finish()
	r.permit(def, head.key)
	secret := r.errorCount == errorsBefore && a.check(head.key).Args["secret"] == true
	eachPiece(a.step.args, func(p *piece) {
		if p.secret && p.result != nil {
			r.out.secretFields[strings.Join(p.result, ".")] = true
		}
	})
	if a.step.Name != "" {
		r.out.secretResults[a.step.Name] = r.out.secretResults[a.step.Name] || secret
		r.results[a.step.Name] = r.results[a.step.Name] || secret
	}
	return a.step
}

func (r *reader) permit(def *action.Def, at *node) {
	if _, seen := r.out.HostSteps[def.Name]; def.Host && !seen {
		r.out.HostSteps[def.Name] = at.place
	}
	if exposed := r.out.Device.ExposeShellAction; def.Name == action.RunAdbShell && exposed != nil && !*exposed {
		r.fail(at, `runAdbShell is switched off by "exposeRunAdbShellAction: false"; remove one of them`)
	}
}

// main reads the value of the step's own key, once its siblings are known.
func (a arguments) main(n *node) {
	def := a.step.def
	param, hasMain := def.Param(def.Main)
	direction, _ := def.Param("direction")
	switch {
	case n.isMapping() && param.Kind != action.Demand && param.Kind != action.Data:
		for _, p := range n.pairs {
			a.option(p, def.Main)
		}
		return
	case n.isNull() || !hasMain:
		return
	case def.Name == action.Input && a.given["value"] == nil && a.given["locate"] != nil:
		param, _ = def.Param("value")
	case n.isBlank() && param.Kind != action.Data || n.isBool && slices.Contains([]action.Kind{action.Target, action.Millis, action.Choice}, param.Kind):
		return
	case def.Name == action.KeyboardPress && a.given["keyName"] == nil:
		param, _ = def.Param("keyName")
	case def.Name == action.Scroll && a.given["scrollType"] == nil && slices.Contains([]string{"top", "bottom"}, strings.ToLower(n.text)):
		param, _ = def.Param("scrollType")
		n = scalar("scrollTo"+n.text, n.place)
	case a.given["direction"] == nil && slices.Contains(direction.Choices, strings.ToLower(n.text)):
		param = direction
	}
	a.set(param, n)
}

// option reads one key. owner is the prompt that it stands in, or beside.
func (a arguments) option(p pair, owner string) {
	def, key := a.step.def, p.key.text
	prompt, _ := def.Param(owner)
	if key == "instruction" && def.Name == action.Act || isPrompt(prompt) && (key == "prompt" || key == "locate" && prompt.Kind == action.Target) {
		key = owner
	}
	param, known := def.Param(key)
	switch {
	case known && param.Name == "deepLocate" && owner != def.Main:
		a.prompt(owner)["deepLocate"] = a.flag(p.value, key)
	case known && p.value.isNull() && isSelector(def, param):
		a.fail(p.key, "%q has no value; give it one, or remove it", key)
	case known:
		a.set(param, p.value)
	case key == keyName && def.Result:
		a.step.Name = a.text(p.value, key)
	case key == keyName:
		a.warn(p.key, `"name" is ignored: %s yields no result`, def.Key())
	case key == keyTimeout:
		a.step.Timeout = millis(value[float64](a.reader, p.value, stepTimeout))
	case key == keyOptional:
		a.step.Optional = a.flag(p.value, key)
	case key == keyImages && isPrompt(prompt):
		a.images(p.value, a.prompt(owner))
	case key == keyDownload && isPrompt(prompt):
		a.prompt(owner)[key] = a.flag(p.value, key)
	case key == "domIncluded" && def.Model: // a phone has no DOM to include
	case key == "timeout" && isStrict(def):
		a.fail(p.key, `%s has no "timeout"; to wait for something, put aiWaitFor before it, and to limit the step, use %q`, def.Key(), keyTimeout)
	case isStrict(def):
		a.refuse(p.key, append(def.ParamNames(), keyName, keyTimeout, keyOptional))
	case key == "timeout":
		a.warn(p.key, `"timeout" is ignored: %s has none of its own; did you mean %q?`, def.Key(), keyTimeout)
	case key == "xpath":
		a.warn(p.key, `"xpath" is ignored: it works only in a browser; to find a view by its id, use tapOn`)
	default:
		a.ignore(p.key, append(def.ParamNames(), keyName, keyTimeout, keyOptional, keyImages))
	}
}

// isStrict reports whether a key that the step ignored could make it pass wrongly.
func isStrict(def *action.Def) bool { return def.Judges || def.Strict }

func isSelector(def *action.Def, p action.Param) bool {
	return hasParam(def, "within") && hasParam(action.Selector, p.Name)
}

func hasExpression(def *action.Def) bool { return def.Main == "expression" }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func millis(n float64) time.Duration { return time.Duration(n * float64(time.Millisecond)) }

func isPrompt(p action.Param) bool { return p.Kind == action.Words || p.Kind == action.Target }

func (a arguments) prompt(name string) map[string]any {
	if a.step.args[name] == nil {
		a.step.args[name] = map[string]any{}
	}
	return a.step.args[name].(map[string]any)
}

func (a arguments) set(param action.Param, n *node) {
	if n.isNull() || isPrompt(param) && n.isBlank() {
		return
	}
	if isPrompt(param) && n.isMapping() {
		for _, p := range n.pairs {
			a.option(p, param.Name)
		}
		return
	}
	if first := a.given[param.Name]; first != nil && (!n.isScalar() || first.text != n.text) {
		a.fail(n, "%s: %q is given twice, here and on line %d; keep one", a.step.def.Key(), param.Name, first.place.Line)
	}
	a.given[param.Name] = n
	if def := a.step.def; isTimeLimit(param) || def.Name == action.Sleep && param.Name == def.Main {
		a.checkUnit(n)
	}
	if isPrompt(param) || param.Kind == action.Text || param.Kind == action.Demand {
		a.checkComment(n)
	}
	switch def := a.step.def; {
	case param.Kind == action.Target || isPrompt(param) && def.Judges:
		a.prompt(param.Name)["prompt"] = a.named(n, a.tree(n))
	case isPrompt(param):
		a.prompt(param.Name)["prompt"] = a.tree(n)
	case isSelector(def, param):
		a.step.args[param.Name] = a.viewField(param, n)
	case param.Kind == action.Data || param.Kind == action.Argv || param.Kind == action.List:
		a.step.args[param.Name] = a.data(n)
	case param.Kind == action.FileList && n.isList():
		files := make([]any, len(n.items))
		for i, item := range n.items {
			files[i] = a.file(item, a.text(item, param.Name))
		}
		a.step.args[param.Name] = files
	case param.Kind == action.File || param.Kind == action.FileList:
		a.step.args[param.Name] = a.file(n, a.text(n, param.Name))
	case n.isScalar():
		a.step.args[param.Name] = a.argument(def, param.Name, n)
	default:
		a.step.args[param.Name] = a.tree(n)
	}
}

// argument reads a scalar by the rules of the language that it is in.
func (r *reader) argument(def *action.Def, param string, n *node) template {
	switch isMain := param == def.Main; {
	case isMain && def.Name == action.RunAdbShell:
		return r.command(n)
	case isMain && def.Name == action.HTTP:
		return r.template(n, false).escaped(forURL)
	case isMain && hasExpression(def):
		return template{{text: n.text, secret: true}} // its references stay as they are written, as a secret's does
	}
	return r.template(n, false)
}

// bindExpression checks the expression of an assert step, and gives it its values.
func (r *reader) bindExpression(step *Action, n *node) {
	values, isMapping := step.args["values"].(map[string]any)
	if !isMapping && step.args["values"] != nil {
		r.fail(n, `"values" must be a mapping of names to values`)
	}
	if values = maps.Clone(values); values == nil {
		values = map[string]any{}
	}
	if e := r.expression(n, values); e != nil && len(values) > 0 {
		step.args["values"] = values
	}
}

var numberSign = regexp.MustCompile(`^#(\d|[0-9A-Fa-f]{6}\b)`)

// checkComment catches "order #12 is paid", which to YAML says only "order".
func (a arguments) checkComment(n *node) {
	if n.raw != nil && n.isScalar() && n.raw.Style == 0 && numberSign.MatchString(n.raw.LineComment) {
		a.fail(n, "YAML reads %.40q as a comment, and drops it; put the whole value in quotes, or a space after the #", n.raw.LineComment)
	}
}

func isTimeLimit(p action.Param) bool {
	return p.Kind == action.Millis && (strings.HasSuffix(strings.ToLower(p.Name), "timeout") || p.Name == "watchAfterAction")
}

// checkUnit catches "timeout: 30", which is more likely meant in seconds.
func (r *reader) checkUnit(n *node) {
	const leastLikely = 50
	if number, err := strconv.ParseFloat(n.text, 64); err == nil && number > 0 && number < leastLikely {
		r.warn(n, "%s means %[1]s milliseconds; write %[1]ss for seconds, or %[1]sms", n.text)
	}
}

func (a arguments) file(at *node, name string) string {
	if a.dry {
		return "file"
	} else if name == "" {
		return ""
	}
	local, _ := a.locate(at, name)
	a.step.files = append(a.step.files, local, name)
	return local
}

var link = regexp.MustCompile(`(?i)^(data:|https?://)`)

func (a arguments) images(n *node, prompt map[string]any) {
	images, _ := prompt[keyImages].([]any)
	for _, item := range a.list(n, keyImages) {
		if item.get("url").isBlank() {
			a.fail(item, "an image is {name, url}, where url is a file, a data URI or an http(s) link")
			continue
		}
		a.only(item, keyName, "url")
		url := item.get("url").text
		if !strings.HasPrefix(url, "data:") { // which may be longer than any text
			url = a.text(item.get("url"), "url")
		}
		if !link.MatchString(url) {
			url = a.file(item.get("url"), strings.TrimPrefix(url, "file://"))
		}
		images = append(images, map[string]any{keyName: a.text(item.get(keyName), keyName), "url": url})
	}
	prompt[keyImages] = images
}

// finish applies what the scenario's options say about the step.
func (a arguments) finish() {
	args, def := a.step.args, a.step.def
	for _, p := range def.Params {
		if prompt, _ := args[p.Name].(map[string]any); isPrompt(p) && prompt["prompt"] == nil && prompt[keyImages] == nil {
			delete(args, p.Name)
		}
	}
	if at := a.given[def.Main]; hasExpression(def) && at.isScalar() {
		a.checkComment(at)
		a.bindExpression(a.step, at)
	}
	if def.Name == action.Pull && anyPiece(args["to"], func(p piece) bool {
		return p.result != nil && builtins[strings.TrimPrefix(p.result[0], scopedMark)] == nil
	}) && !a.dry {
		a.fail(a.given["to"], "a result cannot name a file on this computer")
	}
	if views := a.out.views; hasParam(def, "within") {
		if args["timeout"] == nil && views.timeout != nil && def.Name != action.IsVisible {
			args["timeout"] = *views.timeout
		}
		if args["firstMatch"] == nil && views.firstMatch && hasParam(def, "firstMatch") {
			args["firstMatch"] = true
		}
	}
	if strategy := a.out.Device.InputStrategy; def.Name == action.Input && strategy != "" && args["inputStrategy"] == nil && args["keyboardTypeDelay"] == nil {
		args["inputStrategy"] = strategy
	}
}

// standIn fills a template with a harmless value in place of each result.
func standIn(t template, p action.Param) string {
	if text, err := (*Results)(nil).fill(t); err == nil {
		return text
	} else if p.Kind == action.Choice {
		return p.Choices[0]
	}
	return cmp.Or(p.Example, "1")
}

// checkURL checks as much of a URL as is known.
func (a arguments) checkURL() {
	t, _ := a.step.args["url"].(template)
	if len(t) == 0 || !t[0].isLiteral() {
		return
	}
	text, _ := (*Results)(nil).fill(t.each(func(p *piece) {
		if !p.isLiteral() {
			*p = piece{text: "1"}
		}
	}))
	if _, err := web.ParseURL(strings.TrimSpace(text)); err != nil {
		a.fail(a.given["url"], "%v", err)
	}
}

// check binds the arguments, with stand-ins for results.
func (a arguments) check(key *node) action.Call {
	def, errorsBefore, args := a.step.def, a.errorCount, action.Args{}
	for _, p := range def.Params {
		args[p.Name], _ = data.Map(a.step.args[p.Name], func(t template) (any, error) {
			if t.hasSecret() && !p.Option && (p.Kind == action.Target || def.Model && def.Name != action.Act) {
				a.fail(key, "%s holds a secret, of which the model sees only the name, so it cannot look for the value; use assertVisible, assertNotVisible or tapOn", key.text)
			}
			if t.hasSecret() && p.Kind == action.Data && (def.Name == action.Assign || def.Name == action.Calculate) {
				a.fail(key, "%s cannot hold a secret, since its result is kept; write the secret's name in the step that needs it", key.text)
			}
			return standIn(t, p), nil
		})
		if at := a.given[p.Name]; at != nil {
			if _, err := p.Convert(args[p.Name]); err != nil {
				a.fail(at, "%s: %q %v", key.text, p.Name, err)
			}
		}
	}
	if a.checkURL(); a.errorCount > errorsBefore {
		return action.Call{}
	}
	call, err := def.Bind(args)
	if e, ok := errors.AsType[*action.ParamError](err); ok && e.Param == def.Main && args[e.Param] == nil {
		p, _ := def.Param(e.Param)
		a.fail(key, "%s needs a value: %s", key.text, p.Help)
	} else if err != nil {
		a.fail(key, "%v", err)
	} else if call.NeedsModel() {
		a.out.needsModel = true
		a.out.locates = a.out.locates || call.Locates()
	}
	a.out.looksAtViews = a.out.looksAtViews || hasParam(def, "within")
	return call
}
