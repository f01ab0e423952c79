package sim

import (
	"strconv"
	"strings"
	"time"
)

// Android's key codes.
const (
	keyHome      = 3
	keyBack      = 4
	key0         = 7
	keyUp        = 19
	keyDown      = 20
	keyLeft      = 21
	keyRight     = 22
	keyPower     = 26
	keyA         = 29
	keyTab       = 61
	keySpace     = 62
	keyEnter     = 66
	keyDel       = 67
	keyMenu      = 82
	keyPageUp    = 92
	keyPageDown  = 93
	keyEscape    = 111
	keyDelete    = 112
	keyMoveHome  = 122
	keyMoveEnd   = 123
	keyAppSwitch = 187
	keySleep     = 223
	keyWakeUp    = 224
	keyCut       = 277
	keyCopy      = 278
	keyPaste     = 279

	metaShift = 0x1
	metaCtrl  = 0x1000
)

var (
	keyNames = map[string]int{"HOME": keyHome, "BACK": keyBack, "DPAD_UP": keyUp, "DPAD_DOWN": keyDown, "DPAD_LEFT": keyLeft,
		"DPAD_RIGHT": keyRight, "DPAD_CENTER": 23, "VOLUME_UP": 24, "VOLUME_DOWN": 25, "POWER": keyPower, "SHIFT_LEFT": 59, "TAB": keyTab,
		"SPACE": keySpace, "ENTER": keyEnter, "DEL": keyDel, "MENU": keyMenu, "ESCAPE": keyEscape, "FORWARD_DEL": keyDelete, "CTRL_LEFT": 113,
		"MOVE_HOME": keyMoveHome, "MOVE_END": keyMoveEnd, "APP_SWITCH": keyAppSwitch, "SLEEP": keySleep, "WAKEUP": keyWakeUp,
		"PAGE_UP": keyPageUp, "PAGE_DOWN": keyPageDown, "CUT": keyCut, "COPY": keyCopy, "PASTE": keyPaste}
	modifiers   = map[int]int{59: metaShift, 60: metaShift, 113: metaCtrl, 114: metaCtrl}
	punctuation = map[int]rune{17: '*', 18: '#', 55: ',', 56: '.', keySpace: ' ', 68: '`', 69: '-', 70: '=', 71: '[', 72: ']',
		73: '\\', 74: ';', 75: '\'', 76: '/', 77: '@', 81: '+'}
	shortcuts = map[rune]int{'x': keyCut, 'c': keyCopy, 'v': keyPaste}
)

// keyCode reads a number or a name. As on Android, an unknown name is 0.
func keyCode(name string) int {
	if code, err := strconv.Atoi(name); err == nil {
		return code
	}
	name = strings.TrimPrefix(name, "KEYCODE_")
	switch {
	case len(name) == 1 && name >= "A" && name <= "Z":
		return keyA + int(name[0]-'A')
	case len(name) == 1 && name >= "0" && name <= "9":
		return key0 + int(name[0]-'0')
	}
	return keyNames[name]
}

func keyRune(code int) rune {
	switch {
	case code >= keyA && code < keyA+26:
		return rune('a' + code - keyA)
	case code >= key0 && code < key0+10:
		return rune('0' + code - key0)
	}
	return punctuation[code]
}

// hasKey reports whether Android's virtual key map can type a rune.
func hasKey(r rune) bool {
	return r >= ' ' && r <= '~' || strings.ContainsRune("\n\tçÇß\u0300\u0301\u0302\u0303\u0308", r)
}

// press handles a key from outside.
func (p *Phone) press(code, meta int) {
	if p.starting {
		p.notResponding(p.front)
	}
	p.facts.Keys = append(p.facts.Keys, code)
	p.key(code, meta)
}

func (p *Phone) key(code, meta int) {
	switch {
	case code == keyWakeUp, code == keyPower && p.asleep:
		p.asleep = false
	case code == keySleep, code == keyPower:
		p.sleep()
	case p.asleep:
	case code == keyBack:
		p.back()
	case code == keyHome:
		p.home()
	case code == keyAppSwitch:
		p.recents()
	case p.locked && p.focus != p.field(pinField):
		if code == keyMenu || code == keyEnter || code == keySpace {
			p.dismissLock()
		}
	case p.anr != "":
	case code == keyEscape:
		p.escape()
	case p.focus != nil:
		p.edit(p.focus, code, meta)
	}
}

func (p *Phone) escape() {
	switch {
	case p.keyboard && p.quirks.EscHides:
		p.keyboard = false
	case p.focus != nil && p.options.API >= 35:
		p.blur()
	case p.app.dialog != nil:
		p.closeDialog()
	}
}

func (p *Phone) edit(f *field, code, meta int) {
	shift, ctrl, r := meta&metaShift != 0, meta&metaCtrl != 0, keyRune(code)
	if shortcut := shortcuts[r]; ctrl && shortcut != 0 {
		code = shortcut
	} else if code >= keyCut && (p.options.API < 24 || p.quirks.Flutter) {
		return
	}
	from, to := f.selection()
	switch code {
	case keyDel:
		f.erase(-1)
		p.insert(f, "")
	case keyDelete:
		f.erase(1)
	case keyLeft, keyRight, keyUp, keyDown, keyPageUp, keyPageDown, keyMoveHome, keyMoveEnd:
		f.move(f.destination(code, shift, ctrl), shift)
	case keyCopy, keyCut:
		if from < to && !f.secret() {
			if p.clipboard = string(f.text[from:to]); code == keyCut {
				f.insert("")
			}
		}
	case keyPaste:
		p.paste(f)
	case keyTab:
		if next := fieldOrder[f.name]; next != "" {
			p.focusOn(p.field(next))
		}
	case keyEnter:
		p.enter(f)
	default:
		switch {
		case ctrl && r == 'a':
			f.move(0, false)
			f.move(len(f.text), true)
		case ctrl || r == 0:
		case shift:
			p.typeText(strings.ToUpper(string(r)))
		default:
			p.typeText(string(r))
		}
	}
}

// destination is where a key takes the caret. Home and End keep to the line unless Control is held.
func (f *field) destination(code int, shift, ctrl bool) int {
	const linesInView = 5
	from, to := f.selection()
	start, end := f.line(f.caret)
	if ctrl {
		start, end = 0, len(f.text)
	}
	switch {
	case code == keyMoveHome:
		return start
	case code == keyMoveEnd:
		return end
	case code == keyPageUp:
		for range linesInView {
			start, _ = f.line(max(start-1, 0))
		}
		return start
	case code == keyPageDown:
		for range linesInView {
			_, end = f.line(min(end+1, len(f.text)))
		}
		return end
	case code == keyUp:
		return start - 1
	case code == keyDown:
		return end + 1
	case code == keyLeft && from < to && !shift:
		return from
	case code == keyLeft:
		return f.caret - 1
	case from < to && !shift:
		return to
	}
	return f.caret + 1
}

func (p *Phone) enter(f *field) {
	switch next := fieldOrder[f.name]; {
	case f.multiline():
		f.insert("\n")
	case f.name == passwordField:
		p.signIn()
	case f.name == pinField:
		p.submitPIN()
	case next != "":
		p.focusOn(p.field(next))
	default:
		p.keyboard = false
	}
}

// endBurst marks a gap between keys, such as lies between two commands.
func (p *Phone) endBurst() {
	if p.focus != nil {
		p.focus.lastKey = time.Time{}
	}
}

// typeText presses the keys for a text.
func (p *Phone) typeText(text string) {
	const quick = 10 * time.Millisecond
	now := time.Now()
	for _, r := range text {
		switch f := p.focus; {
		case r == '\n':
			p.key(keyEnter, 0)
		case r == '\t':
			p.key(keyTab, 0)
		case f != nil && !p.asleep && p.anr == "" && p.locked == (f.name == pinField):
			if now.Sub(f.lastKey) > quick {
				f.burst = 0
			}
			f.burst, f.lastKey = f.burst+1, now
			if lost := p.quirks.LoseKeys && f.name == cardField && f.burst%4 == 0; !lost {
				p.insert(f, p.throughKeyboard(f, r))
			}
		}
	}
}
