package adb

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"strings"
	"time"

	"droidscene/adb/internal/scrcpy"
)

const (
	// restTime outlasts the 100 ms of movement from which Android works out a fling.
	restTime      = 110 * time.Millisecond
	holdTime      = 700 * time.Millisecond // a long press takes 400 to 500 ms
	carryTime     = 600 * time.Millisecond
	doubleTapGap  = 80 * time.Millisecond
	frameInterval = 16 * time.Millisecond
	maxGesture    = 10 * time.Minute
)

// A touchEvent is one thing that a finger does, after a pause.
type touchEvent struct {
	pause  time.Duration
	motion scrcpy.Motion
	at     image.Point
	finger int
}

func down(at image.Point) touchEvent { return touchEvent{motion: scrcpy.Down, at: at} }

func between(from, to image.Point, share float64) image.Point {
	step := func(a, b int) int { return a + int(math.Round(float64(b-a)*share)) }
	return image.Pt(step(from.X, to.X), step(from.Y, to.Y))
}

// evenMoves moves a finger that is down, in even steps about interval apart.
func evenMoves(from, to image.Point, took, interval time.Duration) []touchEvent {
	events := make([]touchEvent, max(1, took/interval))
	for i := range events {
		events[i] = touchEvent{pause: took / time.Duration(len(events)), motion: scrcpy.Move, at: between(from, to, float64(i+1)/float64(len(events)))}
	}
	return events
}

// restAndLift ends a gesture at no speed. Releases before 14 notice a rest only if a move follows it.
func restAndLift(at image.Point) []touchEvent {
	return []touchEvent{{pause: restTime, motion: scrcpy.Move, at: at}, {motion: scrcpy.Up, at: at}}
}

func (d *Device) touchByScrcpy(ctx context.Context, c *control, events ...touchEvent) error {
	messages := make([]timedMessage, len(events))
	for i, s := range events {
		messages[i] = timedMessage{s.pause, scrcpy.Touch(s.finger, s.motion, s.at)}
	}
	return d.send(ctx, c, messages...)
}

// touchByInput sends one finger's events with "input motionevent".
func (d *Device) touchByInput(ctx context.Context, events []touchEvent) error {
	var commands []string
	var lasting time.Duration
	for _, s := range events {
		command := fmt.Sprintf("%s motionevent %s %d %d", d.input(), [...]string{"DOWN", "UP", "MOVE"}[s.motion], s.at.X, s.at.Y)
		if lasting += s.pause; s.pause > 0 {
			command = fmt.Sprintf("sleep %.3f && %s", s.pause.Seconds(), command)
		}
		commands = append(commands, command)
	}
	// As one command, the gesture is never cut in two with the finger down.
	return d.inject(ctx, lasting, strings.Join(commands, " && "))
}

func (d *Device) tapCommand(p image.Point) string {
	return fmt.Sprintf("%s tap %d %d", d.input(), p.X, p.Y)
}

// Tap touches a point. Like every point here, it is in the space of a frame's Input.
func (d *Device) Tap(ctx context.Context, p image.Point) error {
	if d.props.TV && !d.toldOfDPad.Swap(true) {
		d.options.Notice("Many TV apps ignore taps. If nothing happens, press the arrow keys and Enter instead.")
	}
	if c := d.quickControl(); c != nil {
		return d.touchByScrcpy(ctx, c, down(p), touchEvent{motion: scrcpy.Up, at: p})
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
		up := touchEvent{motion: scrcpy.Up, at: p}
		return d.touchByScrcpy(ctx, c, down(p), up, touchEvent{pause: doubleTapGap, motion: scrcpy.Down, at: p}, up)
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
		events := append([]touchEvent{down(from)}, evenMoves(from, to, took, frameInterval)...)
		return d.touchByScrcpy(ctx, c, append(events, touchEvent{motion: scrcpy.Up, at: to})...)
	}
	return d.slide(ctx, "swipe", from, to, took)
}

func (d *Device) slide(ctx context.Context, verb string, from, to image.Point, took time.Duration) error {
	return d.inject(ctx, took, fmt.Sprintf("%s %s %d %d %d %d %d", d.input(), verb, from.X, from.Y, to.X, to.Y, max(1, took.Milliseconds())))
}

// DragAndDrop holds a finger until the thing under it is picked up, carries it and lets go.
func (d *Device) DragAndDrop(ctx context.Context, from, to image.Point) error {
	events := func(interval time.Duration) []touchEvent {
		all := append([]touchEvent{down(from), {pause: holdTime, motion: scrcpy.Move, at: from}}, evenMoves(from, to, carryTime, interval)...)
		return append(all, restAndLift(to)...)
	}
	if d.props.API < apiQuickInput {
		if c, _ := d.awaitControl(ctx); c != nil {
			return d.touchByScrcpy(ctx, c, events(frameInterval)...)
		}
	}
	if d.props.API >= apiMotionEvent {
		if err := d.touchByInput(ctx, events(carryTime/6)); !unknownCommand(err) {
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
	path := func(ends [2]image.Point) []touchEvent {
		return append(append([]touchEvent{down(ends[0])}, evenMoves(ends[0], ends[1], took, frameInterval)...), restAndLift(ends[1])...)
	}
	var events []touchEvent
	second := path(b)
	for i, first := range path(a) {
		events = append(events, first, touchEvent{motion: second[i].motion, at: second[i].at, finger: 1})
	}
	return d.touchByScrcpy(ctx, c, events...)
}
