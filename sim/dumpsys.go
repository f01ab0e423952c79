package sim

import (
	"fmt"
	"image"
	"strings"

	"droidscene/sim/internal/shell"
)

// dumpsys prints the lines that tools rely on, in each release's spelling.
func (p *Phone) dumpsys(c *shell.Call) int {
	service := c.Arg(0)
	if !p.hasService(service) {
		return c.Fail(0, "Can't find service: %s", service)
	}
	switch service {
	case "window":
		p.dumpWindow(c, c.Arg(1))
	case "display":
		p.dumpDisplay(c)
	case "SurfaceFlinger":
		for i, on := range p.panels() {
			c.Say(`Display %s (HWC display %d): port=%[2]d pnpId=SIM displayName="panel %[2]d"`, on.id, i)
		}
	case "input":
		c.Say("Input Reader State:\n      SurfaceOrientation: %d", p.rotation)
	case "input_method":
		p.dumpInputMethod(c)
	case "power":
		c.Say("POWER MANAGER (dumpsys power)\n\nPower Manager State:\n  mWakefulness=%s", either(p.asleep, "Asleep", "Awake"))
		c.Say("  mStayOn=%t", p.setting("global/stay_on_while_plugged_in") != "0")
		c.Say("Screen off timeout: %s ms", p.setting("system/screen_off_timeout"))
	case "activity":
		c.Say("ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)")
		label := either(p.options.API < 26, "mFocusedActivity: ", either(p.options.API < 33, "mResumedActivity: ", "topResumedActivity="))
		c.Say("  %s%s", label, p.activityRecord())
	case "connectivity":
		p.dumpConnectivity(c)
	case "package":
		p.dumpPackage(c, c.Arg(1))
	default:
		return p.unsupported(c)
	}
	return 0
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func (p *Phone) activityRecord() string {
	return fmt.Sprintf("ActivityRecord{5e1f00d u0 %s%s t12}", p.activity(), either(p.options.API == 33, "}", ""))
}

func (p *Phone) currentFocus() string {
	return either(p.starting, "null", "Window{7c0ffee u0 "+p.focusedWindow()+"}")
}

// focusedWindow is the title of the window that has the focus.
func (p *Phone) focusedWindow() string {
	switch {
	case p.locked || p.asleep:
		return either(p.options.API < 30, "StatusBar", "NotificationShade")
	case p.anr != "":
		return either(p.crashed, "Application Error: ", "Application Not Responding: ") + p.anr
	}
	return strings.Replace(p.activity(), "/", "/"+p.front, 1)
}

type bar struct {
	window, oldType, newType string
	frame                    image.Rectangle
}

func (p *Phone) bars() []bar {
	display, keyboard := p.display(), p.keyboardBox()
	if !keyboard.Empty() {
		keyboard.H += navBarHeight
	}
	return []bar{
		{"StatusBar", "ITYPE_STATUS_BAR", "statusBars", rect{W: display.W, H: statusBarHeight}.Pixels(p.scale())},
		{"NavigationBar", "ITYPE_NAVIGATION_BAR", "navigationBars", rect{Y: display.H - navBarHeight, W: display.W, H: navBarHeight}.Pixels(p.scale())},
		{"InputMethod", "ITYPE_IME", "ime", keyboard.Pixels(p.scale())},
	}
}

func brackets(r image.Rectangle) string {
	return fmt.Sprintf("[%d,%d][%d,%d]", r.Min.X, r.Min.Y, r.Max.X, r.Max.Y)
}

func (p *Phone) dumpWindow(c *shell.Call, section string) {
	api := p.options.API
	wanted := func(name string) bool { return section == "" || section == name }
	if wanted("policy") {
		c.Say("WINDOW MANAGER POLICY STATE (dumpsys window policy)")
		if api < 26 {
			c.Say("    mShowingLockscreen=%t mShowingDream=false mDreamingLockscreen=%[1]t", p.locked)
		}
		c.Say("    KeyguardServiceDelegate\n      showing=%t\n      secure=%t\n      KeyguardStateMonitor\n        mIsShowing=%[1]t\n        mInputRestricted=%[1]t", p.locked, p.options.PIN != "")
	}
	if wanted("displays") {
		c.Say("WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)")
		if p.options.Display != 0 {
			p.dumpDisplayContent(c, p.options.Display)
		}
		p.dumpDisplayContent(c, 0)
	}
	if wanted("windows") {
		c.Say("WINDOW MANAGER WINDOWS (dumpsys window windows)")
		for i, b := range p.bars() {
			c.Say("  Window #%d Window{46e6a2%[1]d u0 %s}:\n    mHasSurface=%[3]t isReadyForDisplay()=%[3]t", i, b.window, !b.frame.Empty())
			c.Say("    %s=%s last=%[2]s\n    isVisible=%t", either(api < 31, "mFrame", "frame"), brackets(b.frame), !b.frame.Empty())
		}
		secure := p.screen() == Wallet
		flags := "\n      fl=LAYOUT_IN_SCREEN" + either(secure, " SECURE", "") + " HARDWARE_ACCELERATED"
		if api < 27 {
			flags = either(secure, " fl=#81812100", " fl=#81810100")
		}
		c.Say("  Window #3 Window{7c0ffee u0 %s}:\n    mAttrs={(0,0)(fillxfill) ty=BASE_APPLICATION%s}", p.focusedWindow(), flags)
		if api < 29 {
			c.Say("  mCurrentFocus=%s\n  mFocusedApp=AppWindowToken{2b1d token=Token{9a3e %s}}", p.currentFocus(), p.activityRecord())
		}
	}
}

func (p *Phone) dumpDisplayContent(c *shell.Call, display int) {
	api, physical, size := p.options.API, p.options.Size, p.inputSize()
	var base string
	density := p.options.Density
	if p.override.X > 0 {
		base, density = fmt.Sprintf(" base=%dx%d %ddpi", p.override.X, p.override.Y, density), density*physical.X/p.override.X
	}
	c.Say("  Display: mDisplayId=%d\n    init=%dx%d %ddpi%s cur=%dx%d app=%[6]dx%[8]d", display, physical.X, physical.Y, density, base,
		size.X, size.Y, size.Y-p.bars()[1].frame.Dy())
	if api < 29 {
		return
	}
	if display == p.options.Display {
		c.Say("  mCurrentFocus=%s\n  mFocusedApp=%s", p.currentFocus(), p.activityRecord())
	} else {
		c.Say("  mCurrentFocus=null\n  mFocusedApp=null")
	}
	c.Say("  DisplayPolicy\n    mAwake=%t mScreenOnEarly=%[1]t mScreenOnFully=%[1]t\n    mShowingDream=false mDreamingLockscreen=%t", !p.asleep, p.locked)
	if api >= 33 {
		c.Say("    isKeyguardShowing=%t", p.locked)
	}
	c.Say("  DisplayRotation\n    mRotation=%d mDeferredRotationPauseCount=0", p.rotation)
	if api >= 30 {
		c.Say("  WindowInsetsStateController\n    InsetsState")
		for i, b := range p.bars() {
			kind := either(api >= 34, fmt.Sprintf("id=a1b2000%d type=%s", i, b.newType), "type="+b.oldType)
			c.Say("      InsetsSource %s frame=%s visible=%t", kind, brackets(b.frame), !b.frame.Empty())
		}
	}
}

func (p *Phone) dumpDisplay(c *shell.Call) {
	size, physical := p.inputSize(), p.turned(p.options.Size)
	var viewports []string
	for port, on := range p.panels() {
		viewports = append(viewports, fmt.Sprintf("DisplayViewport{type=INTERNAL, valid=true, isActive=%t, displayId=%d, uniqueId='local:%s', physicalPort=%d, orientation=%d, "+
			"logicalFrame=Rect(0, 0 - %d, %d), physicalFrame=Rect(0, 0 - %d, %d), deviceWidth=%[8]d, deviceHeight=%[9]d}",
			on.lit && !p.asleep, on.logical, on.id, port, p.rotation, size.X, size.Y, physical.X, physical.Y))
	}
	c.Say("DISPLAY MANAGER (dumpsys display)\n  mGlobalDisplayState=%s\n  mViewports=[%s]", either(p.asleep, "OFF", "ON"), strings.Join(viewports, ", "))
}

func (p *Phone) dumpPackage(c *shell.Call, pkg string) {
	if !p.installed(pkg) {
		c.Say("Unable to find package: %s", pkg)
		return
	}
	c.Say("Activity Resolver Table:\n  Non-Data Actions:\n      android.intent.action.MAIN:")
	for _, activity := range p.icons(pkg, p.iconCategory()) {
		c.Say("        3f2a1b0 %s filter 8c7d6e5\n          Action: \"android.intent.action.MAIN\"\n          Category: %q", activity, p.iconCategory())
	}
	c.Say("Packages:\n  Package [%s] (1a2b3c4):\n    versionCode=241 minSdk=23 targetSdk=34\n    versionName=%s", pkg, AppVersion)
	p.dumpPermissions(c, pkg)
}
