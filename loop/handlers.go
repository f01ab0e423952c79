package loop

import (
	"context"
	"image"

	"droidscene/action"
	"droidscene/internal/goal"
)

// A handler says how one kind of step is run. An action has perform, which a
// planner can use too; it gets its targets located. Any other step has run.
type handler struct {
	run     func(context.Context, action.Call) (any, error)
	perform performFunc
}

// A performFunc carries out a move and waits for its effect.
type performFunc func(context.Context, *move) error

// A sendFunc only gives the device a move's commands. actor.sending makes a performFunc of it.
type sendFunc func(context.Context, *move) error

// handlers is the one table from a step to its code.
func handlers(act *actor, device *commands, check *checker, views *viewSteps, values dataSteps, goals goal.Runner, custom []CustomAction) map[string]handler {
	sends := func(send sendFunc) handler { return handler{perform: act.sending(send)} }
	table := map[string]handler{
		action.Tap:           {perform: act.tapping(device.tap)},
		action.DoubleClick:   sends(device.doubleTap),
		action.LongPress:     sends(device.longPress),
		action.Input:         sends(device.typeText),
		action.ClearInput:    sends(device.clearText),
		action.KeyboardPress: sends(device.pressKeys),
		action.CursorMove:    sends(device.moveCursor),
		action.Scroll:        {perform: scrolling(act, device)},
		action.Swipe:         sends(device.swipe),
		action.DragAndDrop:   sends(device.dragAndDrop),
		action.Pinch:         sends(device.pinch),
		action.PullGesture:   sends(device.pull),
		action.Back:          sends(device.systemKey("Back")),
		action.Home:          sends(device.systemKey("Home")),
		action.RecentApps:    sends(device.systemKey("Recents")),
		action.Sleep:         {perform: act.sleep},

		action.Launch:      {perform: launching(act, device)},
		action.Terminate:   sends(device.terminate),
		action.RunAdbShell: sends(device.shell),
		action.Install:     sends(device.install),
		action.ClearData:   sends(device.clearData),
		action.Grant:       sends(device.grant),
		action.Push:        sends(device.push),
		action.Pull:        sends(device.pullFile),
		action.Revoke:      sends(device.revoke),
		action.Uninstall:   sends(device.uninstall),
		action.SetDevice:   sends(device.setDevice),

		action.Act:         {run: func(ctx context.Context, call action.Call) (any, error) { return goals.Reach(ctx, call) }},
		action.Assert:      {run: check.assert},
		action.AssertToast: {run: check.assertToast},
		action.WaitFor:     {run: check.waitFor},
		action.Query:       {run: check.query},
		action.Boolean:     {run: check.condition},
		action.NumberQuery: {run: check.query},
		action.String:      {run: check.query},
		action.Locate:      {run: act.locate},

		action.TapOn:            views.handle(viewStep.tapOn),
		action.AssertVisible:    views.handle(viewStep.assertVisible),
		action.AssertNotVisible: views.handle(viewStep.assertNotVisible),
		action.IsVisible:        views.handle(viewStep.isVisible),
		action.ReadText:         views.handle(viewStep.readText),
		action.Record:           {run: act.photograph},

		action.HTTP:      sends(values.http),
		action.RunHost:   sends(values.runHost),
		action.Compute:   {run: values.assert},
		action.Calculate: {run: values.calculate},
		action.Assign:    {run: values.assign},
	}
	for _, own := range custom {
		table[own.Def.Name] = sends(func(ctx context.Context, m *move) (err error) {
			at := map[string]image.Point{}
			for _, name := range m.call.Targets() {
				at[name] = m.touch(name)
			}
			m.value, err = own.Run(ctx, device.dev, m.call, at)
			return err
		})
	}
	return table
}
