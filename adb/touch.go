package adb

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"time"

	"droidscene/adb/internal/scrcpy"
)

const (
	// touchSlop is how far a finger moves, in dp, before Android calls it a scroll.
	touchSlop = 8
	// restTime outlasts the 100 ms of movement from which Android works out a fling.
	restTime = 110 * time.Millisecond
	// dragSpeed, in dp a second from touch to lift, is too slow for views that judge a swipe by its average.
	dragSpeed     = 750
	holdTime      = 700 * time.Millisecond // a long press takes 400 to 500 ms
	carryTime     = 600 * time.Millisecond
	doubleTapGap  = 80 * time.Millisecond
	frameInterval = 16 * time.Millisecond
	maxGesture    = 10 * time.Minute
)

// A stroke is one thing that a finger does, after a pause.
type stroke struct {
	pause  time.Duration
	motion scrcpy.Motion
	at     image.Point
	finger int
}

func down(at image.Point) stroke { return stroke{motion: scrcpy.Down, at: at} }

func between(from, to image.Point, share float64) image.Point {
	step := func(a, b int) int { return a + int(math.Round(float64(b-a)*share)) }
	return image.Pt(step(from.X, to.X), step(from.Y, to.Y))
}

// glide moves a finger that is down, in even steps about interval apart.
func glide(from, to image.Point, took, interval time.Duration) []stroke {
	strokes := make([]stroke, max(1, took/interval))
	for i := range strokes {
		strokes[i] = stroke{pause: took / time.Duration(len(strokes)), motion: scrcpy.Move, at: between(from, to, float64(i+1)/float64(len(strokes)))}
	}
	return strokes
}

// restAndLift ends a gesture at no speed. Releases before 14 notice a rest only if a move follows it.
func restAndLift(at image.Point) []stroke {
	return []stroke{{pause: restTime, motion: scrcpy.Move, at: at}, {motion: scrcpy.Up, at: at}}
}

func (d *Device) play(ctx context.Context, c *control, strokes ...stroke) error {
	messages := make([]timedMessage, len(strokes))
	for i, s := range strokes {
		messages[i] = timedMessage{s.pause, scrcpy.Touch(s.finger, s.motion, s.at)}
	}
	return d.send(ctx, c, messages...)
}

// playWithInput plays one finger's strokes as motion events.
func (d *Device) playWithInput(ctx context.Context, strokes []stroke) error {
	var commands []string
	var lasting time.Duration
	for _, s := range strokes {
		command := fmt.Sprintf("%s motionevent %s %d %d", d.input(), [...]string{"DOWN", "UP", "MOVE"}[s.motion], s.at.X, s.at.Y)
		if lasting += s.pause; s.pause > 0 {
			command = fmt.Sprintf("sleep %.3f && %s", s.pause.Seconds(), command)
		}
		commands = append(commands, command)
	}
	return d.inject(ctx, lasting, commands...)
}

func (d *Device) tapCommand(p image.Point) string {
	return fmt.Sprintf("%s tap %d %d", d.input(), p.X, p.Y)
}

// Tap touches a point. Like every point here, it is in the space of a frame's Input.
func (d *Device) Tap(ctx context.Context, p image.Point) error {
	if c := d.quickControl(); c != nil {
		return d.play(ctx, c, down(p), stroke{motion: scrcpy.Up, at: p})
	}
	return d.inject(ctx, 0, d.tapCommand(p))
}

// DoubleTap touches a point twice, within the 300 ms that Android allows.
func (d *Device) DoubleTap(ctx context.Context, p image.Point) error {
	tap := d.tapCommand(p)
	if d.props.API >= apiQuickInput {
		return d.inject(ctx, 0, tap, "sleep 0.04", tap)
	}
	if c, _ := d.awaitControl(ctx); c != nil {
		up := stroke{motion: scrcpy.Up, at: p}
		return d.play(ctx, c, down(p), up, stroke{pause: doubleTapGap, motion: scrcpy.Down, at: p}, up)
	}
	// One after the other, the second VM would start too late.
	return d.inject(ctx, 0, fmt.Sprintf("{ %[1]s & sleep 0.15; %[1]s; wait; }", tap))
}

// LongPress holds a finger on a point.
func (d *Device) LongPress(ctx context.Context, p image.Point, hold time.Duration) error {
	return d.Swipe(ctx, p, p, cmp.Or(hold, holdTime))
}

func checkDuration(took time.Duration) error {
	if took < 0 || took > maxGesture {
		return fmt.Errorf("a gesture cannot take %v; the longest is %v", took, maxGesture)
	}
	return nil
}

// Swipe moves a finger and lifts it at full speed, so a list may fling.
func (d *Device) Swipe(ctx context.Context, from, to image.Point, took time.Duration) error {
	if err := checkDuration(took); err != nil {
		return err
	}
	took = cmp.Or(took, 300*time.Millisecond)
	if c := d.quickControl(); c != nil {
		strokes := append([]stroke{down(from)}, glide(from, to, took, frameInterval)...)
		return d.play(ctx, c, append(strokes, stroke{motion: scrcpy.Up, at: to})...)
	}
	return d.slide(ctx, "swipe", from, to, took)
}

func (d *Device) slide(ctx context.Context, verb string, from, to image.Point, took time.Duration) error {
	return d.inject(ctx, took, fmt.Sprintf("%s %s %d %d %d %d %d", d.input(), verb, from.X, from.Y, to.X, to.Y, max(1, took.Milliseconds())))
}

// Drag moves a finger so that a list follows it and goes no further.
func (d *Device) Drag(ctx context.Context, from, to image.Point) error {
	on := d.currentDisplay()
	if on.density == 0 {
		windows, err := d.windows(ctx, on.id)
		if err != nil {
			return err
		}
		on.density = cmp.Or(windows.Density, 160)
	}
	dp := math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)) * 160 / float64(on.density)
	// A list spends the first move past the slop on taking over the gesture, so that move is a short one.
	start := between(from, to, min(1, (touchSlop+2)/max(dp, 1)))
	moving := max(seconds(dp/dragSpeed)-restTime, frameInterval)
	strokes := func(interval time.Duration) []stroke {
		all := append([]stroke{down(from), {motion: scrcpy.Move, at: start}}, glide(start, to, moving, interval)...)
		return append(all, restAndLift(to)...)
	}
	if d.props.API >= apiQuickInput {
		if err := d.playWithInput(ctx, strokes(moving)); !unknownCommand(err) {
			return err
		}
	} else if c, _ := d.awaitControl(ctx); c != nil {
		return d.play(ctx, c, strokes(frameInterval)...)
	}
	// With a VM for each motion event, the first would turn into a long press.
	return d.slide(ctx, "swipe", from, to, seconds(dp/coastingSpeed(touchSlop+dp/25)))
}

// coastingSpeed is the speed, in dp a second, at which a lifted finger leaves
// a list to coast this many dp. It inverts the fling curve of Android's OverScroller.
func coastingSpeed(dp float64) float64 {
	const friction, inflexion, exponent = 778, 0.35, 1.736
	return friction / inflexion * math.Pow(dp/friction, 1/exponent)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// DragAndDrop holds a finger until the thing under it is picked up, carries it and lets go.
func (d *Device) DragAndDrop(ctx context.Context, from, to image.Point) error {
	strokes := func(interval time.Duration) []stroke {
		all := append([]stroke{down(from), {pause: holdTime, motion: scrcpy.Move, at: from}}, glide(from, to, carryTime, interval)...)
		return append(all, restAndLift(to)...)
	}
	if d.props.API < apiQuickInput {
		if c, _ := d.awaitControl(ctx); c != nil {
			return d.play(ctx, c, strokes(frameInterval)...)
		}
	}
	if d.props.API >= apiMotionEvent {
		if err := d.playWithInput(ctx, strokes(carryTime/6)); !unknownCommand(err) {
			return err
		}
	}
	if d.props.API >= apiGzip {
		if err := d.slide(ctx, "draganddrop", from, to, holdTime+carryTime); !unknownCommand(err) {
			return err
		}
	}
	return d.slide(ctx, "swipe", from, to, holdTime+carryTime)
}

// Pinch moves two fingers at once, each from its first point to its second. It needs scrcpy-server.
func (d *Device) Pinch(ctx context.Context, a, b [2]image.Point, took time.Duration) error {
	if err := checkDuration(took); err != nil {
		return err
	}
	c, err := d.needControl(ctx, "pinch")
	if err != nil {
		return err
	}
	took = cmp.Or(took, 500*time.Millisecond)
	path := func(ends [2]image.Point) []stroke {
		return append(append([]stroke{down(ends[0])}, glide(ends[0], ends[1], took, frameInterval)...), restAndLift(ends[1])...)
	}
	var strokes []stroke
	second := path(b)
	for i, first := range path(a) {
		strokes = append(strokes, first, stroke{motion: second[i].motion, at: second[i].at, finger: 1})
	}
	return d.play(ctx, c, strokes...)
}
