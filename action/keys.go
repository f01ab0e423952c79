package action

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"droidscene/internal/suggest"
)

// androidKeys names Android's key codes in order from 1, as KeyEvent does after "KEYCODE_".
const androidKeys = `SOFT_LEFT SOFT_RIGHT HOME BACK CALL ENDCALL 0 1 2 3 4 5 6 7 8 9 STAR POUND
DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT DPAD_CENTER VOLUME_UP VOLUME_DOWN POWER CAMERA CLEAR
A B C D E F G H I J K L M N O P Q R S T U V W X Y Z COMMA PERIOD ALT_LEFT ALT_RIGHT SHIFT_LEFT SHIFT_RIGHT
TAB SPACE SYM EXPLORER ENVELOPE ENTER DEL GRAVE MINUS EQUALS LEFT_BRACKET RIGHT_BRACKET BACKSLASH SEMICOLON
APOSTROPHE SLASH AT NUM HEADSETHOOK FOCUS PLUS MENU NOTIFICATION SEARCH MEDIA_PLAY_PAUSE MEDIA_STOP MEDIA_NEXT
MEDIA_PREVIOUS MEDIA_REWIND MEDIA_FAST_FORWARD MUTE PAGE_UP PAGE_DOWN PICTSYMBOLS SWITCH_CHARSET
BUTTON_A BUTTON_B BUTTON_C BUTTON_X BUTTON_Y BUTTON_Z BUTTON_L1 BUTTON_R1 BUTTON_L2 BUTTON_R2 BUTTON_THUMBL
BUTTON_THUMBR BUTTON_START BUTTON_SELECT BUTTON_MODE ESCAPE FORWARD_DEL CTRL_LEFT CTRL_RIGHT CAPS_LOCK
SCROLL_LOCK META_LEFT META_RIGHT FUNCTION SYSRQ BREAK MOVE_HOME MOVE_END INSERT FORWARD MEDIA_PLAY MEDIA_PAUSE
MEDIA_CLOSE MEDIA_EJECT MEDIA_RECORD F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 NUM_LOCK
NUMPAD_0 NUMPAD_1 NUMPAD_2 NUMPAD_3 NUMPAD_4 NUMPAD_5 NUMPAD_6 NUMPAD_7 NUMPAD_8 NUMPAD_9 NUMPAD_DIVIDE
NUMPAD_MULTIPLY NUMPAD_SUBTRACT NUMPAD_ADD NUMPAD_DOT NUMPAD_COMMA NUMPAD_ENTER NUMPAD_EQUALS NUMPAD_LEFT_PAREN
NUMPAD_RIGHT_PAREN VOLUME_MUTE INFO CHANNEL_UP CHANNEL_DOWN ZOOM_IN ZOOM_OUT TV WINDOW GUIDE DVR BOOKMARK
CAPTIONS SETTINGS TV_POWER TV_INPUT STB_POWER STB_INPUT AVR_POWER AVR_INPUT PROG_RED PROG_GREEN PROG_YELLOW
PROG_BLUE APP_SWITCH BUTTON_1 BUTTON_2 BUTTON_3 BUTTON_4 BUTTON_5 BUTTON_6 BUTTON_7 BUTTON_8 BUTTON_9 BUTTON_10
BUTTON_11 BUTTON_12 BUTTON_13 BUTTON_14 BUTTON_15 BUTTON_16 LANGUAGE_SWITCH MANNER_MODE 3D_MODE CONTACTS CALENDAR
MUSIC CALCULATOR ZENKAKU_HANKAKU EISU MUHENKAN HENKAN KATAKANA_HIRAGANA YEN RO KANA ASSIST BRIGHTNESS_DOWN
BRIGHTNESS_UP MEDIA_AUDIO_TRACK SLEEP WAKEUP PAIRING MEDIA_TOP_MENU 11 12 LAST_CHANNEL TV_DATA_SERVICE VOICE_ASSIST
TV_RADIO_SERVICE TV_TELETEXT TV_NUMBER_ENTRY TV_TERRESTRIAL_ANALOG TV_TERRESTRIAL_DIGITAL TV_SATELLITE
TV_SATELLITE_BS TV_SATELLITE_CS TV_SATELLITE_SERVICE TV_NETWORK TV_ANTENNA_CABLE TV_INPUT_HDMI_1 TV_INPUT_HDMI_2
TV_INPUT_HDMI_3 TV_INPUT_HDMI_4 TV_INPUT_COMPOSITE_1 TV_INPUT_COMPOSITE_2 TV_INPUT_COMPONENT_1 TV_INPUT_COMPONENT_2
TV_INPUT_VGA_1 TV_AUDIO_DESCRIPTION TV_AUDIO_DESCRIPTION_MIX_UP TV_AUDIO_DESCRIPTION_MIX_DOWN TV_ZOOM_MODE
TV_CONTENTS_MENU TV_MEDIA_CONTEXT_MENU TV_TIMER_PROGRAMMING HELP NAVIGATE_PREVIOUS NAVIGATE_NEXT NAVIGATE_IN
NAVIGATE_OUT STEM_PRIMARY STEM_1 STEM_2 STEM_3 DPAD_UP_LEFT DPAD_DOWN_LEFT DPAD_UP_RIGHT DPAD_DOWN_RIGHT
MEDIA_SKIP_FORWARD MEDIA_SKIP_BACKWARD MEDIA_STEP_FORWARD MEDIA_STEP_BACKWARD SOFT_SLEEP CUT COPY PASTE
SYSTEM_NAVIGATION_UP SYSTEM_NAVIGATION_DOWN SYSTEM_NAVIGATION_LEFT SYSTEM_NAVIGATION_RIGHT ALL_APPS REFRESH`

// everydayKeys maps the names that people and models use to Android's.
var everydayKeys = map[string]string{
	"Backspace": "DEL", "Delete": "FORWARD_DEL", "Esc": "ESCAPE", "Return": "ENTER", "End": "MOVE_END",
	"ArrowUp": "DPAD_UP", "ArrowDown": "DPAD_DOWN", "ArrowLeft": "DPAD_LEFT", "ArrowRight": "DPAD_RIGHT",
	"Up": "DPAD_UP", "Down": "DPAD_DOWN", "Left": "DPAD_LEFT", "Right": "DPAD_RIGHT", "OK": "DPAD_CENTER",
	"Control": "CTRL_LEFT", "Ctrl": "CTRL_LEFT", "Shift": "SHIFT_LEFT", "Alt": "ALT_LEFT", "Meta": "META_LEFT",
	"Recents": "APP_SWITCH", "RecentApps": "APP_SWITCH",
	"*": "STAR", "#": "POUND", ",": "COMMA", ".": "PERIOD", "`": "GRAVE", "-": "MINUS", "=": "EQUALS", "@": "AT",
	"[": "LEFT_BRACKET", "]": "RIGHT_BRACKET", `\`: "BACKSLASH", ";": "SEMICOLON", "'": "APOSTROPHE", "/": "SLASH", "+": "PLUS",
}

var modifierKeys = []int{57, 58, 59, 60, 113, 114, 117, 118}

var keyCodes = func() map[string]int {
	codes := map[string]int{}
	for i, name := range strings.Fields(androidKeys) {
		codes[foldKey(name)] = i + 1
	}
	for everyday, android := range everydayKeys {
		codes[foldKey(everyday)] = codes[foldKey(android)]
	}
	return codes
}()

func foldKey(name string) string {
	name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "keycode_")
	return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), " ", "")
}

// ParseKeys reads one key or a combination, such as "Enter", "VOLUME_UP" or
// "Control+A", into Android key codes. All but the last are modifiers to hold.
// "Keycode 300" names a key by its number.
func ParseKeys(text string) ([]int, error) {
	names := strings.Split(text, "+")
	if strings.HasSuffix(text, "++") || text == "+" {
		names = append(names[:len(names)-2], "+")
	}
	codes := make([]int, len(names))
	for i, name := range names {
		folded := foldKey(name)
		codes[i] = keyCodes[folded]
		if digits, ok := strings.CutPrefix(folded, "keycode"); ok {
			codes[i], _ = strconv.Atoi(digits)
		}
		if codes[i] <= 0 || codes[i] > 1000 {
			known := append(slices.Sorted(maps.Keys(everydayKeys)), strings.Fields(androidKeys)...)
			return nil, fmt.Errorf("has the unknown key %.40q%s", name, suggest.Hint(name, known))
		}
		if i < len(names)-1 && !slices.Contains(modifierKeys, codes[i]) {
			return nil, fmt.Errorf("can hold only Control, Shift, Alt or Meta, not %.40q", name)
		}
	}
	return codes, nil
}
