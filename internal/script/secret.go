package script

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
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
