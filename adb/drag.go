package adb

import (
	"cmp"
	"context"
	"image"
	"math"
	"time"

	"droidscene/adb/internal/scrcpy"
	"droidscene/internal/clock"
)

// touchSlop is how far a finger moves, in dp, before Android calls it a scroll. A pager waits for twice that.
const touchSlop = 8

const (
	// dragSpeed, in dp a second from touch to lift, is too slow for views that judge a swipe by its average.
	dragSpeed = 750
	// longestMove is in dp. A ListView scrolls by less than its own height for each move, however long that is.
	longestMove = 64
	// mostMoves keeps a drag by input within one request.
	mostMoves = 30
	// inputTime is the least that one run of input takes.
	inputTime = 30 * time.Millisecond
)

// A dragPath is the line along which a finger drags.
type dragPath struct {
	from, to image.Point
	dp       float64 // their distance
	pixel    float64 // the length of one, in dp
}

// at is the point this many dp along the line. It may lie past its end.
func (p dragPath) at(dp float64) image.Point { return between(p.from, p.to, dp/p.dp) }

// events moves the content by the path's length. A view spends the move that passes its slop
// on taking over the gesture, so one short move passes that of a list and a second that of a pager.
// The rest comes in even moves, each of which takes overhead besides its pause.
func (p dragPath) events(moves int, overhead time.Duration) []touchEvent {
	pause := max(frameInterval*3/2-overhead, 0) // moves within one frame would be merged
	pastList, pastPager, end := touchSlop+2*p.pixel, 2*touchSlop+2*p.pixel, p.dp+touchSlop+p.pixel
	all := []touchEvent{down(p.from), {pause: pause, motion: scrcpy.Move, at: p.at(pastList)}}
	if end > pastPager {
		all = append(all, touchEvent{pause: pause, motion: scrcpy.Move, at: p.at(pastPager)})
	}
	start, took := all[len(all)-1].at, max(seconds(p.dp/dragSpeed)-restTime, 0)
	for i := range moves {
		all = append(all, touchEvent{pause: max(took/time.Duration(moves)-overhead, pause/2), motion: scrcpy.Move, at: between(start, p.at(end), float64(i+1)/float64(moves))})
	}
	return append(all, restAndLift(p.at(end))...)
}

// Drag moves a finger so that a list moves from one point to the other and goes
// no further. The finger itself goes on by the touch slop.
func (d *Device) Drag(ctx context.Context, from, to image.Point) error {
	on := d.currentDisplay()
	if on.density == 0 {
		windows, err := d.windows(ctx, on.id)
		if err != nil {
			return err
		}
		on.density = cmp.Or(windows.Density, 160)
	}
	path := dragPath{from: from, to: to, pixel: 160 / float64(on.density)}
	if path.dp = math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)) * path.pixel; path.dp == 0 {
		return nil
	}
	control := d.runningControl()
	// On a busy emulator one run of input can outlast a long press.
	if control == nil && (d.props.API < apiQuickInput || d.props.Emulator) {
		control, _ = d.awaitControl(ctx)
	}
	if control != nil {
		return d.touchByScrcpy(ctx, control, path.events(max(3, int((seconds(path.dp/dragSpeed)-restTime)/frameInterval)), 0)...)
	}
	if d.props.API >= apiQuickInput {
		moves := min(max(3, int(math.Ceil(path.dp/longestMove))), mostMoves)
		if err := d.touchByInput(ctx, path.events(moves, inputTime)); !unknownCommand(err) {
			return err
		}
	}
	// With a VM for each motion event, the first would turn into a long press. A swipe
	// cannot rest before it lifts, so it is slow and stops short by as much as the list will coast.
	coast := min(touchSlop+path.dp/25, path.dp/4)
	length := path.dp + touchSlop - coast
	speed := coastingSpeed(coast)
	if err := d.slide(ctx, "swipe", from, path.at(length), seconds(length/speed)); err != nil {
		return err
	}
	return clock.Sleep(ctx, seconds(coast/speed/inflexion)) // the next touch would cut the coasting short
}

// The fling curve of Android's OverScroller, in dp.
const friction, inflexion, exponent = 778, 0.35, 1.736

// coastingSpeed is the speed, in dp a second, at which a lifted finger leaves
// a list to coast this many dp.
func coastingSpeed(dp float64) float64 {
	return friction / inflexion * math.Pow(dp/friction, 1/exponent)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
