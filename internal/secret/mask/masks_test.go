package mask

import (
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/internal/secret"
	"droidscene/screen"
)

const card, otherCard = "4929173650218844", "5105998027364401"

func spaced(number string) string {
	return number[:4] + " " + number[4:8] + " " + number[8:12] + " " + number[12:]
}

// If two secrets leave the same pictures and the same note, those hold neither.
func TestPicturesAndNotesDoNotDependOnTheValue(t *testing.T) {
	t.Parallel()
	for name, journey := range map[string]func(u *user, value string){
		"the caret blinks": func(u *user, _ string) { u.caret = true },
		"the focus moves":  func(u *user, _ string) { u.typePlain(u.name, "Ada Lovelace") },
		"a scroll":         func(u *user, _ string) { u.scroll = 64 },
		"half out of view": func(u *user, _ string) { u.scroll = 184 },
		"a dialog":         func(u *user, _ string) { u.dimmed, u.menu = true, image.Rect(40, 300, 320, 450) },
		"a menu over half": func(u *user, _ string) { u.menu = image.Rect(110, 100, 350, 300) },
		"a menu below":     func(u *user, _ string) { u.menu = image.Rect(10, 187, 350, 300) },
		"the keyboard":     func(u *user, _ string) { u.keyboard = true },
		"more is typed":    func(u *user, value string) { u.typePlain(u.card, ""); u.card.text = "no. " + value },
		"in groups":        func(u *user, value string) { u.card.text = spaced(value) },
		"a later page":     func(u *user, value string) { u.show("Review", "Card "+spaced(value), "Total 12.50") },
		"a view a group": func(u *user, value string) {
			u.show("Review")
			for i, group := range strings.Fields(spaced(value)) {
				u.page = append(u.page, &widget{x: 16 + 60*i, y: 200, width: 48, text: group})
			}
		},
		"there and back":         func(u *user, _ string) { u.show("Terms and conditions"); u.look(); u.showForm() },
		"another process":        func(u *user, _ string) { u.nextProcess() },
		"another process, moved": func(u *user, _ string) { u.nextProcess(); u.scroll = 64 },
		"another process, later page": func(u *user, value string) {
			u.nextProcess()
			u.show("Delivery address")
			u.look()
			u.nextProcess()
			u.show("Review", "Card "+spaced(value))
		},
		"no views": func(u *user, value string) { u.unreadable = true; u.show("Review", "Card "+spaced(value)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, density := range []int{160, 240} {
				var left [2][]string
				for i, value := range []string{card, otherCard} {
					u := newUser(t, density)
					u.typeSecret(u.card, value)
					journey(u, value)
					assert.Equal(t, u.unreadable, u.look().Guessed)
					u.nextProcess()
					left[i] = append(u.pictures, u.notes[noteName])
				}
				assert.Equal(t, left[0], left[1], "at %d dpi", density)
			}
		})
	}
}

func TestAnyTextInAnyFieldIsBlanked(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		density, length := []int{160, 240, 320}[random.IntN(3)], 3+random.IntN(16)
		alphabet := []string{"0123456789", "abcdefgijlmpqyWM0123456789!_"}[random.IntN(2)]
		inPassword, atFocus, scroll := random.IntN(3) == 0, random.IntN(3) == 0, 2*random.IntN(30)
		var pictures [2][]string
		var values []string
		for i := range pictures {
			value := make([]byte, length)
			for j := range value {
				value[j] = alphabet[random.IntN(len(alphabet))]
			}
			values = append(values, string(value))
			u := newUser(t, density)
			u.card.password, u.focus, u.caret = inPassword, u.card, i == 0
			field := u.box(u.card)
			if atFocus {
				field = image.Rectangle{}
			}
			u.masks.Typing(u.frame(), field, []string{string(value)})
			u.card.text = string(value)
			u.look()
			u.scroll, u.caret = scroll, i == 1
			u.look()
			pictures[i] = u.pictures
		}
		assert.Equal(t, pictures[0], pictures[1], "%q at %d dpi; password %v, at the focus %v, scrolled %d", values, density, inPassword, atFocus, scroll)
	}
}

func TestSigningInWithAPasswordReadsNoViews(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.assertBlanked(u.typeSecret(u.password, "correct horse"), u.password)
		u.assertBlanked(u.typePlain(u.name, "Ada Lovelace"), u.password)
		u.dimmed, u.menu = true, image.Rect(10, 230, 350, 400)
		u.look()
		u.dimmed, u.menu, u.password.text = false, image.Rectangle{}, ""
		u.assertBlanked(u.look())

		u.focus = u.password
		u.masks.Typing(u.frame(), image.Rectangle{}, []string{"battery staple"})
		u.password.text = "battery staple"
		u.assertBlanked(u.look(), u.password)

		u.show("Hello, Ada", "Your orders", "Your tickets", "A long line where the field was", "Sign out")
		raw := u.frame()
		h, err := u.masks.Hide(t.Context(), raw)
		require.NoError(t, err)
		assert.Same(t, raw, h.Frame)
		assert.Zero(t, u.dumps)
		u.nextProcess()
		assert.Empty(t, u.notes[noteName])
	})
}

func TestAPasswordThatSubmitsItselfReadsNoViews(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.masks.Typing(u.frame(), u.box(u.password), []string{"correct horse"})
		u.masks.InPassword()
		u.show("Hello, Ada", "Your orders")
		u.assertBlanked(u.look())
		assert.Zero(t, u.dumps)
	})
}

func TestAPasswordThatIsRevealedIsBlanked(t *testing.T) {
	eachDensity(t, func(_ *testing.T, u *user) {
		for _, between := range []func(){func() {}, u.nextProcess} {
			*u = *newUser(u.t, u.density)
			u.typeSecret(u.password, "correct horse")
			between()
			u.password.password = false
			u.assertBlanked(u.look(), u.password)
		}
	})
}

func TestViewsAreReadOnlyForNewText(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		timer := label(360, "Time left 299")
		u.page = append(u.page, timer)
		u.assertBlanked(u.typeSecret(u.card, card), u.card)
		u.caret, timer.text = true, "Time left 298"
		u.assertBlanked(u.look(), u.card)
		u.assertBlanked(u.typePlain(u.name, "Augusta Ada King, Countess"), u.card)
		u.scroll = 16
		u.assertBlanked(u.look(), u.card)
		assert.Zero(t, u.dumps)

		form := u.page
		for range 2 {
			u.show("Review your order", "Card "+spaced(card))
			u.assertBlanked(u.look(), u.page[1])
			u.page = form
			u.assertBlanked(u.look(), u.card)
		}
		assert.Equal(t, 1, u.dumps)
		u.nextProcess()
		u.assertBlanked(u.look(), u.card)
		assert.Zero(t, u.dumps)
	})
}

func TestTheBlankGoesWhenTheFieldIsOverwritten(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		for _, between := range []func(){func() {}, u.nextProcess} {
			for _, pair := range [][2]string{{card, ""}, {card, "none"}, {card, otherCard}, {card, "4929173650218811"}, {"123", "128"}} {
				u.typeSecret(u.card, pair[0])
				between()
				u.assertBlanked(u.typePlain(u.card, pair[1]))
				u.nextProcess()
				assert.Empty(t, u.notes[noteName], pair)
			}
		}
	})
}

func TestAMenuIsNotPaintedOver(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.typeSecret(u.card, card)
		for _, menu := range []image.Rectangle{image.Rect(10, 140, 350, 300), image.Rect(100, 140, 350, 300), image.Rect(220, 140, 350, 300)} {
			u.menu = menu
			items := u.px(menu)
			items.Min.X += u.frame().Px(12)
			assert.Empty(t, screen.Changes(u.frame(), u.look().Frame, items), menu)
			u.menu = image.Rectangle{}
			u.assertBlanked(u.look(), u.card)
		}
	})
}

func TestAShortSecretBlanksOnlyItself(t *testing.T) {
	eachDensity(t, func(_ *testing.T, u *user) {
		u.typeSecret(u.card, "1234")
		u.show("Order A-512345", "1", "2", "3", "4", "5")
		u.page = append(u.page, &widget{x: 30, y: 415, width: 200, text: "123456 points"})
		u.assertBlanked(u.look())
		u.show("Thank you", "The code 1234 is wrong")
		u.assertBlanked(u.look(), u.page[1])
	})
}

func TestTheWordsAroundASecretAreWrittenAgain(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.typeSecret(u.card, "482913")
		u.show("Thank you", "The code 482913 is wrong")
		box := u.box(u.page[1])
		width := extent(letters(u.look().Frame, box)).Dx()
		u.page[1].text = "The code •••• is wrong"
		assert.InEpsilon(t, extent(letters(u.frame(), box)).Dx(), width, 0.05)

		u.show("Thank you", "验证码 482913 错误")
		assert.True(t, u.look().Guessed, "words that cannot be written again must not be overlooked")
	})
}

func TestTheSearchEndsForLaterUsersOfTheDevice(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.typeSecret(u.card, card)
		u.nextProcess()
		for page := range 2 * maxMisses {
			u.show(strings.Repeat(fmt.Sprint("Page ", page, " "), 3), strings.Repeat(string(rune('a'+page)), 20))
			u.assertBlanked(u.look())
		}
		assert.Equal(t, maxMisses, u.dumps)
		u.nextProcess()
		assert.Empty(t, u.notes[noteName])
	})
}

func TestAShortSecretIsFoundByALaterUserOfTheDevice(t *testing.T) {
	eachDensity(t, func(_ *testing.T, u *user) {
		u.typeSecret(u.card, "482")
		u.nextProcess()
		u.assertBlanked(u.look(), u.card)
		u.redactor = secret.NewRedactor()
		u.redactor.Add("CVV", "482")
		u.nextProcess()
		u.show("Code 482", "120 items")
		u.assertBlanked(u.look(), u.page[0])
	})
}

func TestAProcessThatDiesWhileTypingLeavesTheMask(t *testing.T) {
	eachDensity(t, func(_ *testing.T, u *user) {
		u.masks.Typing(u.frame(), u.box(u.card), []string{card})
		u.card.text = card
		u.nextProcess()
		u.assertBlanked(u.look(), u.card)
	})
}

func TestACommandsSecretIsSearchedForOnlyIfItShows(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.masks.Sending(u.frame(), []string{card})
		u.assertBlanked(u.look())
		u.show("Another page with other words")
		u.look()
		assert.Zero(t, u.dumps)

		u.masks.Sending(u.frame(), []string{card})
		u.show("Token " + card)
		u.assertBlanked(u.look(), u.page[0])

		u = newUser(t, u.density)
		u.masks.Sending(u.frame(), []string{card})
		u.nextProcess()
		u.look()
		u.nextProcess()
		assert.Empty(t, u.notes[noteName])
	})
}

func TestViewsOfAnotherScreenAreNotUsed(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.typeSecret(u.card, card)
		u.show("Review", "Card "+spaced(card))
		raw := u.frame()
		_, sure := u.masks.HideNow(raw)
		assert.False(t, sure)

		u.onDump = func() { u.show("Thank you for your order") }
		_, err := u.masks.Hide(t.Context(), raw)
		require.ErrorIs(t, err, ErrScreenChanged)

		u.onDump = func() { u.page[0].text = strings.Repeat(fmt.Sprint(u.dumps), 20) }
		u.show("A ticker", "Card "+spaced(card))
		assert.False(t, u.look().Guessed, "a screen that never stops is taken as it is")
	})
}

func TestAFrameIsHiddenOnce(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.typeSecret(u.card, card)
		u.show("Review", "Card "+spaced(card))
		raw := u.frame()
		first, err := u.masks.Hide(t.Context(), raw)
		require.NoError(t, err)
		u.showForm()
		u.look()
		again, sure := u.masks.HideNow(raw)
		assert.True(t, sure)
		assert.Same(t, first.Frame, again)
		assert.Equal(t, 1, u.dumps)
	})
}

func TestWithoutViewsALaunchedAppIsNotHeldUp(t *testing.T) {
	eachDensity(t, func(t *testing.T, u *user) {
		u.typeSecret(u.card, card)
		u.nextProcess()
		u.unreadable = true
		u.show("A page that never stops moving")
		assert.True(t, u.look().Guessed)
		assert.True(t, u.look().Guessed)
		assert.Equal(t, 1, u.dumps)
		u.masks.Launched()
		u.assertBlanked(u.look())
	})
}

func FuzzNote(f *testing.F) {
	f.Add(`{"version":1,"shapes":[{"length":-3}],"shown":true,"places":[{"screen":{"X":360,"Y":640},"box":{"Min":{"X":9,"Y":0},"Max":{"X":5,"Y":900}},"dots":-1}]}`)
	f.Add(`{"version":2}`)
	f.Add(`{"vers`)
	f.Fuzz(func(t *testing.T, text string) {
		u := newUser(t, 160)
		u.nextProcess()
		require.NoError(t, u.WriteNote(t.Context(), noteName, text))
		u.nextProcess()
		assert.Equal(t, u.frame().Size, u.look().Frame.Size)
	})
}

func TestALaterUserOfTheDeviceRedactsItsTexts(t *testing.T) {
	u := newUser(t, 160)
	u.typeSecret(u.card, card)
	u.nextProcess()
	assert.Equal(t, "Card ••••, order 12345", u.masks.Text("Card "+spaced(card)+", order 12345"))
}

func TestAnUnderlineStays(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 200, 48))
	draw.Draw(img, image.Rect(4, 40, 196, 42), image.White, image.Point{}, draw.Src)
	draw.Draw(img, image.Rect(120, 10, 180, 12), image.White, image.Point{}, draw.Src)
	f := paint(screen.FromImage(img, screen.Info{}), []blank{{box: img.Rect, area: img.Rect, dots: 4}})
	assert.Equal(t, 255, brightness(f, 150, 40))
	assert.Equal(t, 0, brightness(f, 150, 10))
}

// BenchmarkHide is the work on this computer for a typing, a scroll and a new page, on a screen 1080 pixels wide.
func BenchmarkHide(b *testing.B) {
	for _, name := range []string{"password", "card"} {
		b.Run(name, func(b *testing.B) {
			u := newUser(b, 480)
			field := map[string]*widget{"password": u.password, "card": u.card}[name]
			for b.Loop() {
				b.StopTimer()
				u.showForm()
				u.masks, u.scroll, field.text = Of(&phone{density: 480, notes: map[string]string{}}, nil), 0, ""
				before, box := u.frame(), u.box(field)
				field.text = card
				frames := []*screen.Frame{u.frame()}
				u.scroll = 40
				frames = append(frames, u.frame())
				u.show("Hello, Ada", "Your orders")
				next := u.frame()
				b.StartTimer()

				u.masks.Typing(before, box, []string{card})
				for _, f := range frames {
					_, err := u.masks.Hide(b.Context(), f)
					require.NoError(b, err)
				}
				u.masks.HideNow(next)
			}
		})
	}
}
