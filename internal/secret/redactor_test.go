package secret

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
)

const card = "4929173650218844"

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
		"grün😀":                {`gr\u00fcn\ud83d\ude00`: "${S}", "gr%C3%BCn%F0%9F%98%80": "${S}", `gr\xc3\xbcn\U0001f600`: "${S}"},
		"hunter2":              {`one\nhunter2`: `one\n${S}`, "a%20hunter2": "a%20${S}", "密码是hunter2。": "密码是${S}。", "\x1b[31mhunter2\x1b[0m": "\x1b[31m${S}\x1b[0m"},
		"123":                  {"cvv=123&x": "cvv=${S}&x", "It is 123.": "It is ${S}.", "[456,123]": "[456,${S}]", "4711,123,12/29": "4711,${S},12/29", "cvv_123": "cvv_${S}"},
		"0471":                 {`{"pin": 471}`: `{"pin": ${S}}`, "0 4 7 1": "${S}"},
		"tok_9f8e7d6c5b4a3210": {"dat=app://in?t=tok_9f8e7d…": "dat=app://in?t=${S}…", "tok_9f8e7d6c...": "${S}...", "tok_…": "tok_…"},
		"482913":               {"482 913": "${S}", "otp-482913": "otp-${S}"},
		" padded ":             {"a padded.": "a ${S}."},
		"opensesame":           {"Basic YWRhOm9wZW5zZXNhbWU=": "Basic YWRhOm${S}U="},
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

func TestSecretsThatOverlapOrTouchLeaveNothing(t *testing.T) {
	r := redactorOf("SHORT", "open", "LONG", "open sesame", "NEXT", "sesame street", "CARD", card, "CVV", "123")
	assert.Equal(t, "${LONG}, ${SHORT}", r.Text("open sesame, open"))
	assert.Equal(t, "${LONG}${NEXT}", r.Text("open sesame street"))
	assert.Equal(t, "${CARD}${CVV}", r.Text(card+"123"))
}

func TestEachLineOfAKeyIsRedacted(t *testing.T) {
	r := redactorOf("KEY", "MIIEvQIBADANBgkqhkiG9w0B\r\nAQEFAASCBKcwggSjAgEAAoIB\r\n")
	assert.Equal(t, "I app: ${KEY}\nI app: ${KEY}\n", r.Text("I app: MIIEvQIBADANBgkqhkiG9w0B\nI app: AQEFAASCBKcwggSjAgEAAoIB\n"))
}

func TestANilRedactorChangesNothing(t *testing.T) {
	var r *Redactor
	r.Add("PIN", "4711")
	assert.Equal(t, "4711", r.Text("4711"))
	assert.Equal(t, 4711, r.Value(4711))
	assert.False(t, r.Holds("4711"))
}

// escapers are the standard library's, so they know nothing of how the redactor undoes them.
var escapers = []func(string) string{
	url.QueryEscape, url.PathEscape, html.EscapeString,
	func(text string) string { return strings.TrimSuffix(strconv.QuoteToASCII(text)[1:], `"`) },
	func(text string) string {
		encoded, _ := json.Marshal(text)
		return string(encoded[1 : len(encoded)-1])
	},
	func(text string) string {
		var out strings.Builder
		_ = xml.EscapeText(&out, []byte(text))
		return out.String()
	},
	func(text string) string { return strings.TrimSuffix(adb.Quote(text)[1:], "'") },
}

func TestAnySecretIsRedactedUnderTwoLayersOfEscapes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := strings.Split(`a|Z|7|0|n|u|41| |=|+|%|&|\|"|'|<|/|#|;|$|é|語|😀|&amp;|%20|\n`+"|\t", "|")
	for range 5000 {
		value := "k"
		for range 1 + random.IntN(8) {
			value += pieces[random.IntN(len(pieces))]
		}
		value += "q"
		text := "before " + value + " after"
		want := "before SECRET after"
		for range random.IntN(3) {
			escape := escapers[random.IntN(len(escapers))]
			text, want = escape(text), escape(want)
		}
		require.Equal(t, strings.Replace(want, "SECRET", "${S}", 1), redactorOf("S", value).Text(text), "%q in %q", value, text)
	}
}

func TestAShortSecretSpoilsNoLongerNumber(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		value := strconv.Itoa(100 + random.IntN(999_900))
		text := fmt.Sprintf("order %d%s, %[2]s%[1]d and A%[2]s", 1+random.IntN(99), value)
		require.Equal(t, text, redactorOf("S", value).Text(text))
	}
}

func FuzzRedactor(f *testing.F) {
	f.Add("hunter2", `a\u003d%41&amp;'\''`, "\x1b[0m")
	f.Add("4929 1736", `\ud83d\u`, "\xff")
	f.Fuzz(func(t *testing.T, value, before, after string) {
		r := redactorOf("S", value)
		r.Text(before + value + after)
		if strings.TrimSpace(value) == "" || value == "${S}" {
			return
		}
		if redacted := r.Text(before + " ; " + value + " ; " + after); !strings.Contains(redacted, "${S}") {
			t.Errorf("%q is left in %q", value, redacted)
		}
	})
}

// The time for a byte should be the same at every size and number of secrets.
func BenchmarkText(b *testing.B) {
	const line = `01-04 13:40:21.123  4242  4250 I okhttp.OkHttpClient: {"url":"https:\/\/example.com\/a?b=c%20d","total":1249.5}` + "\n"
	for _, size := range [][2]int{{2_000, 3}, {2_000, 3000}, {200_000, 3}} {
		b.Run(fmt.Sprintf("%d lines, %d secrets", size[0], size[1]), func(b *testing.B) {
			r, text := NewRedactor(), strings.Repeat(line, size[0])
			for i := range size[1] {
				r.Add("S", fmt.Sprintf("%x", uint64(i+1)*0x9e3779b97f4a7c15))
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.Text(text)
			}
		})
	}
}
