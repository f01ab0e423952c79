package script

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"droidscene/internal/suggest"
)

var (
	nameWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// In APIKey, the last capital of the run begins the next word.
	wordStarts = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)

	secretWords = strings.Fields(`PASSWORD PASSWORDS PASSWD PASSPHRASE PASSCODE PASS PWD PW SECRET SECRETS TOKEN
		PIN PINCODE OTP TOTP CVV CVC CREDENTIAL CREDENTIALS APIKEY`)
	kindsOfKey  = strings.Fields("API ACCESS PRIVATE AUTH LICENSE LICENCE SIGNING ENCRYPTION")
	placeEnding = strings.Fields("FILE PATH DIR")
)

// IsSecretName reports whether a variable is named like a secret. It goes by
// whole words, so USER_PIN and apiKey are, and SHIPPING and TOKEN_FILE are not.
func IsSecretName(name string) bool {
	words := nameWords.FindAllString(wordStarts.ReplaceAllString(name, "${1}_$2"), -1)
	previous, found := "", false
	for _, word := range words {
		word = strings.ToUpper(word)
		found = found || slices.Contains(secretWords, word) || word == "KEY" && slices.Contains(kindsOfKey, previous)
		previous = word
	}
	return found && name != "PWD" && !slices.Contains(placeEnding, previous)
}

// reveal reads an option that needs a secret's value, such as a model's key.
// The secret is not thereby made available to steps or to the model.
func (r *reader) reveal(n *node, name string) string {
	if !n.isScalar() {
		return r.text(n, name)
	}
	forSteps, secrets := r.out.Secrets, map[string]string{}
	r.out.Secrets = secrets
	errorsBefore := r.errorCount
	t := r.template(n, false)
	r.out.Secrets = forSteps

	var text strings.Builder
	for _, p := range t {
		if p.result != nil && !r.dry && r.errorCount == errorsBefore {
			r.fail(n, "%q is settled before the run, so it cannot hold %s", name, p.text)
		} else if variable := strings.Trim(p.text, "${}"); p.secret {
			p.text, r.declared[variable] = cmp.Or(secrets[variable], forSteps[variable]), false
		}
		text.WriteString(p.text)
	}
	return strings.TrimSpace(text.String())
}

// foldColumn gives the name of a column of the examples in one letter case, since any will do for it.
func foldColumn(name string) string {
	if strings.HasPrefix(name, keyRow+".") {
		return strings.ToLower(name)
	}
	return name
}

func (r *reader) isSecret(name string) bool {
	_, declared := r.declared[foldColumn(name)]
	return declared || IsSecretName(name)
}

// hideIf keeps a secret's value aside, and leaves its name in its place.
func (r *reader) hideIf(secret bool, name string, tree any) any {
	t, isText := tree.(template)
	if !secret || !isText || t.hasSecret() || t.hasResult() {
		return tree
	}
	text, _ := (*Results)(nil).fill(t)
	if text == "" {
		return tree
	}
	r.out.Secrets[name] = text
	return template{{text: "${" + name + "}", secret: true, inserted: true}}
}

func (r *reader) declareSecrets(n *node) {
	for _, item := range r.oneOrMore(n, "secrets") {
		if name := strings.Trim(item.text, "${} "); plainWord.MatchString(name) || strings.HasPrefix(name, keyRow+".") {
			r.declared[foldColumn(name)] = true
		} else {
			r.fail(item, `"secrets" lists the names of variables, not their values`)
		}
	}
}

// watchDeclared adds the declared secrets that nothing uses, so that they too are kept out of every output.
func (r *reader) watchDeclared() {
	for name, unused := range r.declared {
		if text, _ := r.lookup(name); unused && text != "" {
			r.out.Secrets[name] = text
		}
	}
}

// checkDeclared refuses a name under "secrets" that hides nothing, since the value that was meant would be shown.
func (r *reader) checkDeclared(files []*node) {
	var used []string
	for i, file := range files {
		for _, item := range r.oneOrMore(file.get("secrets"), "secrets") {
			name := foldColumn(strings.Trim(item.text, "${} "))
			if _, isDeclared := r.declared[name]; !isDeclared || r.isDefined(name) {
				continue
			}
			if used == nil {
				used = namesUsed(files)
			}
			isSecretResult, isResult := r.results[name]
			hint := suggest.Hint(name, slices.DeleteFunc(slices.Clone(used), func(other string) bool { return other == name || r.isSecret(other) }))
			if column := foldColumn(keyRow + "." + name); r.isDefined(column) {
				hint = fmt.Sprintf("; did you mean %q?", column)
			}
			switch {
			case isSecretResult:
			case isResult:
				r.fail(item, `%q is a step's result, and "secrets" lists variables; give that step "secret: true"`, name)
			case r.isParam(name):
				r.fail(item, `%q is a flow's parameter; list the variable that is passed to it%s`, name, hint)
			case slices.Contains(used, name):
			case i > 0 && hint == "": // an included file may list it for other scenarios
			default:
				r.fail(item, "the secret %.60q is neither set nor used%s", name, cmp.Or(hint, "; correct its name, set it, or remove it"))
			}
		}
	}
}

// isDefined reports whether a name is that of a variable or a column.
func (r *reader) isDefined(name string) bool {
	_, isSet := r.lookup(name)
	return isSet || r.defaults[name] != nil || slices.Contains(r.out.UnsetSecrets, name) ||
		r.row != nil && slices.ContainsFunc(r.row.cells.pairs, func(p pair) bool { return foldColumn(keyRow+"."+p.key.text) == name })
}

func (r *reader) isParam(name string) bool {
	for _, f := range r.flows {
		if _, has := f.defaults[name]; has {
			return true
		}
	}
	return false
}

// namesUsed lists the variables and columns that the files refer to, also in steps that will not run.
func namesUsed(files []*node) []string {
	names := map[string]bool{}
	for _, file := range files {
		for _, p := range file.pairs {
			if p.key.text == "secrets" {
				continue
			}
			treeOf(p.value, func(leaf *node) any {
				for _, match := range braces.FindAllStringSubmatch(leaf.text, -1) {
					if ref, isName := parseReference(match[1]); isName && ref.path[0] == keyRow && len(ref.path) > 1 {
						names[foldColumn(keyRow+"."+ref.path[1])] = true
					} else if isName {
						names[ref.path[0]] = true
					}
				}
				return nil
			})
		}
	}
	return slices.Sorted(maps.Keys(names))
}
