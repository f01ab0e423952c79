package dump

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// EditorLines filters "dumpsys input_method".
const EditorLines = `mInputShown|mIsInputViewShown|mServedView=|mServedInputConnection|mCursorSelStart|mCurId=|privateImeOptions=`

// Editor is the state of the keyboard and of the field that it serves.
type Editor struct {
	Asked   bool   // an app has asked for the keyboard
	Visible bool   // and it has keys on screen, so it will take a Back for itself
	Service string // the keyboard in use; empty if unknown

	View string // identifies the view with the focus; empty if none or unknown
	// Connection identifies the link between that view and the keyboard. Compose,
	// Flutter and web pages have one view for all their fields, and a new link for each.
	Connection string

	Field, FieldKnown bool // whether the view with the focus takes text
	Numeric           bool // it is for a number, a phone number or a date
	SingleLine        bool
	Password          bool // it hides its text

	Caret      int // the start of the selection, in UTF-16 units; -1 until the field has reported it
	CaretKnown bool
}

var (
	inputShown   = regexp.MustCompile(`mInputShown=(\w+)`)
	servedView   = regexp.MustCompile(`mServedView=(\S*[{@][0-9a-f]+)`)
	connection   = regexp.MustCompile(`mServedInputConnection(?:Wrapper)?=(.*)`)
	connectionID = regexp.MustCompile(`connection=(\S+@[0-9a-f]+)`)
	// The second spelling is that of Android 15.
	connectionClosed = regexp.MustCompile(`^null|(?i:finished)=true|mDeactivateRequested=true`)
	caret            = regexp.MustCompile(`mCursorSelStart=(-?\d+)`)
	service          = regexp.MustCompile(`mCurId=(\S+)`)
	inputType        = regexp.MustCompile(`inputType=0x([0-9a-f]+) imeOptions=\S+ privateImeOptions=`)
)

const multiLine = 0x20000

// From android.text.InputType: number, phone and date; and the hidden passwords of text, web and number fields.
var (
	numericClasses = []uint64{2, 3, 4}
	passwordTypes  = []uint64{0x81, 0xe1, 0x12}
)

// ParseEditor reads "dumpsys input_method".
func ParseEditor(text string) Editor {
	shown, _ := first(inputShown, text)
	e := Editor{Asked: shown == "true"}
	e.Visible = e.Asked && !strings.Contains(text, "mIsInputViewShown=false")
	e.View, _ = first(servedView, text)
	e.Service, _ = first(service, text)
	link, known := first(connection, text)
	e.Connection, _ = first(connectionID, link)
	e.Field = e.Asked || known && !connectionClosed.MatchString(link)
	e.FieldKnown = known || e.Asked
	position, known := first(caret, text)
	e.Caret, e.CaretKnown = number(position), known

	// The app and the keyboard each tell the field's type, and the keyboard may be a field behind.
	for i, m := range inputType.FindAllStringSubmatch(text, -1) {
		bits, _ := strconv.ParseUint(m[1], 16, 32)
		e.Numeric = (i == 0 || e.Numeric) && slices.Contains(numericClasses, bits&0xf)
		e.SingleLine = (i == 0 || e.SingleLine) && bits&multiLine == 0
		e.Password = (i == 0 || e.Password) && slices.Contains(passwordTypes, bits&0xfff)
	}
	return e
}

// OtherField reports whether the focus is surely no longer in the field that it was in.
func (e Editor) OtherField(was Editor) bool {
	// An EditText also gets a new connection when its app sets its text.
	shared := !strings.Contains(e.View, "Edit") && !strings.Contains(e.View, "AutoComplete")
	return e.View != was.View || shared && e.Connection != was.Connection
}
