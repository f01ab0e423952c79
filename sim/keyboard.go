package sim

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"droidscene/sim/internal/shell"
)

// Values of android.text.InputType.
const (
	textInput, numberInput  = 0x1, 0x2
	passwordInput, pinInput = 0x81, 0x12
	multiLineInput          = 0x20000
)

func (p *Phone) inputType(f *field) int {
	switch {
	case f.name == pinField:
		return pinInput
	case f.secret():
		return passwordInput
	case f.name == cardField && p.quirks.CardMask:
		return numberInput
	}
	return textInput
}

// throughKeyboard returns the text that a field gets for a key, which the keyboard app sees first.
func (p *Phone) throughKeyboard(f *field, key rune) string {
	switch {
	case p.usingADBKeyboard() || p.inputType(f) != textInput:
	case p.options.Emulator && p.options.API >= 34 && p.setting("secure/stylus_handwriting_enabled") != "0":
		return ""
	case !p.quirks.Pinyin:
	case unicode.IsLower(key):
		f.composing = true
		return ""
	case f.composing && (key == ' ' || unicode.IsDigit(key)):
		f.composing = false
		return "字"
	}
	return string(key)
}

// insert puts text in a field by any route, and lets the field filter and format it.
func (p *Phone) insert(f *field, text string) {
	if text != "" {
		f.insert(text)
	}
	if p.inputType(f) == numberInput {
		f.set(inFours(string(f.text)))
	}
}

// inFours keeps the first 16 digits of a text, in groups.
func inFours(text string) string {
	digits := slices.DeleteFunc([]rune(text), func(r rune) bool { return !unicode.IsDigit(r) })
	var groups []string
	for group := range slices.Chunk(digits[:min(len(digits), 16)], 4) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, " ")
}

func (p *Phone) paste(f *field) {
	if p.quirks.NoPaste {
		return
	}
	if p.insert(f, p.clipboard); p.options.API >= 31 && p.setting("secure/clipboard_show_access_notifications") != "0" {
		p.toast, p.toastEnd = "Railhop pasted from your clipboard", time.Now().Add(3500*time.Millisecond)
	}
}

func (p *Phone) dumpInputMethod(c *shell.Call) {
	keyboard := either(p.quirks.Pinyin && !p.usingADBKeyboard(), "com.google.android.inputmethod.pinyin/.PinyinIME", p.settings[currentKeyboard])
	c.Say("Current Input Method Manager state:\n  mCurMethodId=%s\n  mCurId=%[1]s mHaveConnection=true", keyboard)
	c.Say("  mShowRequested=%t mShowExplicitlyRequested=false mShowForced=false mInputShown=%[1]t", p.keyboard)
	if c.Option("--dump-priority") == "CRITICAL" && p.options.API >= 31 { // the rest comes from the app and the keyboard
		return
	}
	switch f := p.focus; {
	case p.options.TerseIME:
	case f == nil:
		c.Say("  mServedView=null\n  mServedInputConnection=null\n  mCursorSelStart=-1 mCursorSelEnd=-1 mCursorCandStart=-1 mCursorCandEnd=-1")
	default:
		id := crc32.ChecksumIEEE([]byte(f.name))
		view := either(p.quirks.Flutter, "io.flutter.embedding.android.FlutterView{1", fmt.Sprintf("android.widget.EditText{%x", id))
		c.Say("  mServedView=%s VFED..CL. .F...... 16,0-344,52}", view)
		c.Say("  mServedInputConnection=RemoteInputConnectionImpl{connection=InputConnection@%x %s=false}", id, either(p.options.API >= 35, "mDeactivateRequested", "finished"))
		from, to := f.selection()
		from, to = len(utf16.Encode(f.text[:from])), len(utf16.Encode(f.text[:to]))
		if !f.caretMoved && p.options.API < 34 {
			from, to = -1, -1
		}
		c.Say("  mCursorSelStart=%d mCursorSelEnd=%d mCursorCandStart=-1 mCursorCandEnd=-1", from, to)
		c.Say("  mInputEditorInfo:\n    inputType=%#x imeOptions=0x6 privateImeOptions=null", p.inputType(f)|either(f.multiline(), multiLineInput, 0))
	}
	c.Say("  mIsInputViewShown=%t mStatusIcon=0", !p.keyboardBox().Empty())
}
