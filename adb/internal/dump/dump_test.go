package dump

import (
	"image"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// grep does what the device does before a parser sees a dump.
func grep(pattern, text string) string {
	var kept string
	for line := range strings.Lines(text) {
		if regexp.MustCompilePOSIX(pattern).MatchString(line) {
			kept += line
		}
	}
	return kept
}

const twoDisplays = `  Display: mDisplayId=3
    init=400x400 90dpi cur=400x400 app=400x400
  mCurrentFocus=null
  Display: mDisplayId=0 (organized)
    init=1200x2600 480dpi mMinSizeOfResizeableTaskDp=220 base=600x1300 240dpi cur=600x1300 app=600x1200
  mCurrentFocus=Window{1a u999 Application Not Responding: org.demo type=2003 }
  mFocusedApp=ActivityRecord{2b u999 org.demo/.Main} t4}
        InsetsSource id=1 type=statusBars frame=[0,0][600,40] visible=true flags=
        InsetsSource id=2 type=mandatorySystemGestures frame=[0,0][600,90] visible=true flags=
        InsetsSource type=ITYPE_NAVIGATION_BAR frame=[0,1240][600,1300] visible=false
        InsetsSource type=ITYPE_IME frame=[0,800][600,1300] visibleFrame=[0,800][600,1300] visible=true
      mSource=InsetsSource id=9 type=navigationBars frame=[0,1240][600,1300] visible=true
`

const oldWindows = `  Window #1 Window{3c u0 NavigationBar}:
    mFrame=[1200,0][1300,600] last=[1200,0][1300,600]
      Surface: shown=true layer=1
  Window #2 Window{4d u0 StatusBar}:
    mFrame=[0,0][1200,40] last=[0,0][1200,40]
  Window #3 Window{5e u0 InputMethod}:
    mGivenContentInsets=[0,300][0,0] mGivenVisibleInsets=[0,300][0,0]
    mFrame=[0,40][1200,600] last=[0,40][1200,600]
      Surface: shown=true layer=2
  mCurrentFocus=Window{6f u0 org.demo/org.demo.Main}
  mFocusedApp=AppWindowToken{7a token=Token{8b ActivityRecord{9c u0 org.demo/.Main t6}}}
`

func TestParseWindows(t *testing.T) {
	w := ParseWindows(strings.ReplaceAll(grep(DisplayLines, twoDisplays), "\n", "\r\n"), 0)
	assert.Equal(t, Windows{Size: image.Pt(600, 1300), Density: 240, Bars: []image.Rectangle{image.Rect(0, 0, 600, 40)},
		Keyboard: image.Rect(0, 800, 600, 1300), Activity: "org.demo/.Main", Focus: "Application Not Responding: org.demo"}, w)
	assert.Equal(t, Windows{Size: image.Pt(400, 400), Density: 90}, ParseWindows(twoDisplays, 3))

	w = ParseWindows("init=600x1300 240dpi cur=1300x600\n"+grep(WindowLines, oldWindows), 0)
	assert.Equal(t, image.Rect(0, 40, 1200, 600), w.App())
	assert.Equal(t, image.Rect(0, 340, 1200, 600), w.Keyboard)
	assert.Equal(t, "org.demo/.Main", w.Activity)
}

func TestAnOpenShadeIsNoBar(t *testing.T) {
	whole := image.Rect(0, 0, 600, 1300)
	assert.Equal(t, whole, Windows{Size: whole.Max, Bars: []image.Rectangle{whole, image.Rect(0, 600, 600, 640)}}.App())
}

func TestParseWM(t *testing.T) {
	size, density := ParseWM("Physical size: 1200x2600\r\nOverride size: 600x1300\r\nPhysical density: 480\nOverride density: 240\n")
	assert.Equal(t, image.Pt(600, 1300), size)
	assert.Equal(t, 240, density)
}

func TestStates(t *testing.T) {
	assert.True(t, ParsePower("  mWakefulness=Dozing\n").Asleep)
	assert.False(t, ParsePower("").Asleep)
	assert.True(t, Locked("mShowingLockscreen=true mDreamingLockscreen=false"))
	assert.False(t, Locked("mDreamingLockscreen=true\nisKeyguardShowing=false"))
	assert.Equal(t, []Viewport{{0, "11", true}, {2, "22", false}, {5, "", false}}, ParseViewports(
		"mViewports=[DisplayViewport{type=INTERNAL, valid=true, isActive=false, displayId=0, uniqueId='local:11', logicalFrame=Rect(0, 0 - 1, 1)}, "+
			"DisplayViewport{type=EXTERNAL, valid=false, displayId=0, uniqueId='null'}, DisplayViewport{type=EXTERNAL, valid=true, displayId=2, uniqueId='local:22'}, "+
			"DisplayViewport{type=VIRTUAL, valid=true, isActive=true, displayId=5, uniqueId='virtual:x'}]"))
}

func TestParseEditor(t *testing.T) {
	for text, want := range map[string]Editor{
		"mInputShown=false": {},
		"mInputShown=true\nmIsInputViewShown=false\nmInputShown=false": {Asked: true, Field: true, FieldKnown: true},
		"mInputShown=false\nmServedView=DecorView@5f[Main]\nmServedInputConnection=null\nmCursorSelStart=-1": {
			View: "DecorView@5f", FieldKnown: true, Caret: -1, CaretKnown: true},
		"mInputShown=false\nmServedView=a.EditText{9e VFED .F.P}\nmServedInputConnectionWrapper=Wrapper{x}": {
			View: "a.EditText{9e", Field: true, FieldKnown: true},
		"mServedInputConnection=RemoteInputConnectionImpl{connection=a.B@1f mDeactivateRequested=true}":                   {Connection: "a.B@1f", FieldKnown: true},
		" inputType=0x1 imeOptions=0x6 fieldId=0x7\n inputType=0x12 imeOptions=0x6 privateImeOptions=null":                {Numeric: true, Password: true, SingleLine: true},
		" inputType=0x20001 imeOptions=0x5 privateImeOptions=null\n inputType=0x81 imeOptions=0x6 privateImeOptions=null": {},
		" inputType=0x91 imeOptions=0x6 privateImeOptions=null":                                                           {SingleLine: true},
	} {
		assert.Equal(t, want, ParseEditor(grep(EditorLines, text)), text)
	}
}

func TestSecureWindows(t *testing.T) {
	titles, known := SecureWindows(grep(FlagLines, `  Window #1 Window{1a u0 a.b/a.b.Pay}:
      fl=LAYOUT_IN_SCREEN SECURE HARDWARE_ACCELERATED
  Window #2 Window{2b u0 a.b/a.b.Home}:
      fl=LAYOUT_IN_SCREEN
      pfl=SECURE
  Window #3 Window{3c u0 Old one}:
    mAttrs=WM.LayoutParams{(0,0)(fillxfill) ty=1 fl=#81812100 pfl=0x20000}
  Window #4 Window{4d u0 StatusBar}:
    mAttrs=WM.LayoutParams{(0,0)(fillx63) ty=2000 fl=#81840048 pfl=0x2000}`))
	assert.True(t, known)
	assert.Equal(t, []string{"a.b/a.b.Pay", "Old one"}, titles)
}

const hierarchy = `java.io.FileNotFoundException: theme
UI hierchary dumped to: /x
<?xml version='1.0' ?><hierarchy rotation="0"><node class="Frame" bounds="[0,0][9,9]">` +
	`<node text="a&#10;b&#1;&amp;" resource-id="p:id/x" class="android.widget.EditText" focused="true" bounds="[-1,2][3,4]"/></node></hierarchy>done`

func TestParseViews(t *testing.T) {
	views, err := ParseViews(hierarchy)
	require.NoError(t, err)
	assert.Equal(t, []View{{Class: "Frame", Bounds: image.Rect(0, 0, 9, 9)},
		{Text: "a\nb &", ID: "p:id/x", Class: "android.widget.EditText", Focused: true, Depth: 1, Bounds: image.Rect(-1, 2, 3, 4)}}, views)
	_, err = ParseViews(hierarchy[:len(hierarchy)-20])
	assert.ErrorContains(t, err, "damaged")
}

const crashes = `--------- beginning of crash
12-31 23:59:59.500   10    10 E AndroidRuntime: FATAL EXCEPTION: main
12-31 23:59:59.500   10    10 E AndroidRuntime: Process: org.demo:sync, PID: 10
12-31 23:59:59.501   20    21 E ActivityManager: ANR in org.slow (org.slow/.Main)
12-31 23:59:59.502   10    10 E AndroidRuntime: 	at org.demo.Main.go(Main.kt:3)
12-31 23:59:59.503   20    21 E ActivityManager: Reason: Input dispatching timed out
2031-01-01 00:00:01.000   30    30 F DEBUG   : *** *** *** ***
2031-01-01 00:00:01.000   30    30 F DEBUG   : pid: 9, tid: 9, name: render  >>> org.native <<<
`

func TestCrashLog(t *testing.T) {
	var log CrashLog
	for line := range strings.Lines(crashes) {
		log.Add(line)
	}
	reports := log.Take()
	require.Len(t, reports, 3)
	assert.Equal(t, Crash{"org.demo", "FATAL EXCEPTION: main\nProcess: org.demo:sync, PID: 10\n\tat org.demo.Main.go(Main.kt:3)", false}, reports[0].Crash)
	assert.Equal(t, Crash{"org.slow", "ANR in org.slow (org.slow/.Main)\nReason: Input dispatching timed out", true}, reports[1].Crash)
	assert.Equal(t, "org.native", reports[2].Package)
	assert.Empty(t, log.Take())

	newYear := time.Date(2031, 1, 1, 0, 0, 0, 0, time.FixedZone("", 3600))
	assert.Equal(t, -500*time.Millisecond, reports[0].Time(newYear).Sub(newYear))
	assert.Equal(t, time.Second, reports[2].Time(newYear).Sub(newYear))
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{twoDisplays, oldWindows, hierarchy, crashes} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w := ParseWindows(text, 0)
		require.True(t, w.App().In(image.Rectangle{Max: w.Size}))
		require.GreaterOrEqual(t, w.App().Dy(), w.Size.Y*2/3)
		_, _ = ParseViews(text)
		titles, known := SecureWindows(text)
		require.True(t, known || len(titles) == 0)
		editor := ParseEditor(text)
		require.False(t, editor.OtherField(editor))
		require.True(t, strings.HasSuffix(text, LogSince(text, time.Unix(1e9, 0))))
		var log CrashLog
		for line := range strings.Lines(text) {
			log.Add(line)
		}
		for _, report := range log.Take() {
			require.Contains(t, report.Log, report.Package)
		}
	})
}
