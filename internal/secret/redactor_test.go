package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func redactorOf(pairs ...string) *Redactor {
	r := NewRedactor()
	for i := 0; i < len(pairs); i += 2 {
		r.Add(pairs[i], pairs[i+1])
	}
	return r
}

func TestASecretIsRedactedInEveryForm(t *testing.T) {
	for value, texts := range map[string]map[string]string{
		"4929173650218844": {
			"Card 4929 1736 5021 8844.": "Card ${S}.", "4929-1736-5021-8844": "${S}", "4929\u00a01736\u20095021\n8844": "${S}",
			"4,929,173,650,218,844": "${S}", "n=4.929173650218844e+15": "n=${S}", "4.929173650218844E15": "${S}",
			"4929+1736+5021+8844": "${S}", "pan4929173650218844x": "pan${S}x",
		},
		"4242 4242 4242 4242 424": {"4242424242424242424": "${S}", "4242424242424242000": "${S}"},
		"gb29nwbk60161331926819":  {"GB29 NWBK 6016 1331 9268 19": "${S}"},
		"c2VjcmV0LXg5Cg==": {
			`"password":"c2VjcmV0LXg5Cg\u003d\u003d"`: `"password":"${S}"`, `c2VjcmV0LXg5Cg\\u003D\\u003D`: "${S}",
			"p=c2VjcmV0LXg5Cg%3d%3D&q": "p=${S}&q", "c2VjcmV0LXg5Cg&#61;&#x3d;": "${S}", "c2VjcmV0LXg5Cg%253D%253D": "${S}",
		},
		`it's <a/b> & "c"`: {
			`'it'\''s <a/b> & "c"'`: "'${S}'", `it&apos;s &lt;a/b&gt; &amp; &quot;c&quot;`: "${S}", `it's <a\/b> & \"c\"`: "${S}",
			`it\'s\ \<a/b\>\ \&\ \"c\"`: "${S}",
		},
		"grün😀":      {`gr\u00fcn\ud83d\ude00`: "${S}", "gr%C3%BCn%F0%9F%98%80": "${S}", `gr\xc3\xbcn\U0001f600`: "${S}"},
		"hunter2":    {`one\nhunter2`: `one\n${S}`, "a%20hunter2": "a%20${S}", "密码是hunter2。": "密码是${S}。", "\x1b[31mhunter2\x1b[0m": "\x1b[31m${S}\x1b[0m"},
		"123":        {"cvv=123&x": "cvv=${S}&x", "It is 123.": "It is ${S}.", "[456,123]": "[456,${S}]", "4711,123,12/29": "4711,${S},12/29", "cvv_123": "cvv_${S}"},
		"0471":       {`{"pin": 471}`: `{"pin": ${S}}`, "0 4 7 1": "${S}"},
		"482913":     {"482 913": "${S}", "otp-482913": "otp-${S}"},
		" padded ":   {"a padded.": "a ${S}."},
		"opensesame": {"Basic YWRhOm9wZW5zZXNhbWU=": "Basic YWRhOm${S}U="},
	} {
		r := redactorOf("S", value)
		for text, want := range texts {
			assert.Equal(t, want, r.Text(text), "%q in %q", value, text)
		}
	}
}

func TestOtherWordsAndNumbersAreLeftAlone(t *testing.T) {
	for value, texts := range map[string][]string{
		"123":     {"A-51234", "A-123", "123-456", "1234", "x123", "1.23", "12 3", "1 2 3", "13:40:21.123", "123.45", "$1,123", "123,50 €"},
		"2027":    {"2027-01-04", "20 27", "20:27"},
		"123456":  {"1,234.56", "91234567"},
		"0001":    {"1 item"},
		"pass":    {"passed", "compass", "Pass", "pa ss"},
		"letmein": {"let me in"},
		"S":       {"${S}"},
		" ":       {"a b"},
	} {
		for _, text := range texts {
			assert.Equal(t, text, redactorOf("S", value).Text(text), value)
		}
	}
}
