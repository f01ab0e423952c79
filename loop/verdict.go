package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/replay"
	"droidscene/screen"
)

// maxLooks bounds how often one step asks again because the screen changed.
const maxLooks = 4

// A reading is an answer about one scene.
type reading struct {
	adapters.Answer
	scene    *scene
	frame    *screen.Frame
	key      string
	recalled *replay.Entry
}

// judge answers a query about the screen that the last action led to.
func (r *run) judge(ctx context.Context, call action.Call) (adapters.Answer, error) {
	var graceEnds time.Time
	for looks := 1; ; looks++ {
		read, err := r.read(ctx, call)
		if err != nil {
			return adapters.Answer{}, err
		}
		held, err := r.eye.held(ctx, read.scene)
		again := !held
		if err == nil && held && call.Name() == action.Assert && read.Value == false {
			if graceEnds.IsZero() {
				graceEnds = time.Now().Add(r.options.Patience.Grace)
			}
			again, err = r.worthAnotherLook(ctx, call, read.scene, graceEnds)
		}
		if err != nil {
			return adapters.Answer{}, err
		}
		if !again || held && looks >= maxLooks {
			r.conclude(read)
			return read.Answer, nil
		}
	}
}

// worthAnotherLook decides whether a false assertion is final. It is, on a still
// screen after the last action took effect, unless a pop-up was in the way.
func (r *run) worthAnotherLook(ctx context.Context, call action.Call, s *scene, graceEnds time.Time) (bool, error) {
	if cleared, err := r.clearPopups(ctx, call); cleared || err != nil {
		return cleared, err
	}
	if r.eye.unmoved != s && !s.restless {
		// A greyed button or a ticking clock is not yet the effect.
		if due := r.eye.acted.Add(r.options.Patience.Reaction); r.eye.slight && s.last.Before(due) {
			return r.eye.awaitChange(ctx, s, due)
		}
		return false, nil
	}
	inGrace := time.Now().Before(graceEnds)
	changed, err := r.eye.awaitChange(ctx, s, graceEnds)
	return changed || s.restless && inGrace, err
}

// read answers a query about the present scene, from the cache or the model.
func (r *run) read(ctx context.Context, call action.Call) (reading, error) {
	s, err := r.eye.lookLit(ctx)
	if err != nil {
		return reading{}, err
	}
	key := r.keyOf(call, s.frame)
	entry, err := r.recallEntry(ctx, key, func(e *replay.Entry) recollection { return recollection{frame: e.Frame, wait: e.Wait} })
	if err != nil {
		return reading{}, err
	}
	if s, err = r.eye.lookLit(ctx); err != nil {
		return reading{}, err
	}
	if r.eye.masks.guessing() {
		return reading{}, errGuessedBlank
	}
	read := reading{scene: s, frame: s.frame, key: key}
	if entry != nil && entry.Frame.Matches(s.frame) && json.Unmarshal(entry.Value, &read.Value) == nil {
		read.Thought, read.recalled = entry.Thought, entry
		return read, nil
	}
	read.Answer, err = r.query(ctx, call, s.frame)
	return read, err
}

// query asks the model about f, unless it was asked ahead about the same frame.
func (r *run) query(ctx context.Context, call action.Call, f *screen.Frame) (adapters.Answer, error) {
	q := r.questionsOf(call)[0]
	if in := r.ahead.take(q); in != nil {
		usable := replay.Same(in.frame, f)
		if usable {
			r.askAhead(ctx, f, &call)
			if err := r.await(ctx, in); err != nil {
				r.close(in, false)
				return adapters.Answer{}, err
			}
			usable = in.answer.Evidence == action.ByApp || sameSurroundings(in.frame, f)
		}
		if r.close(in, usable); usable {
			return in.answer, in.err
		}
	}
	in := r.ask(ctx, f, q)
	// While a wait is unmet, the screen is not yet the one that the next steps are about.
	if call.Name() != action.WaitFor || len(r.record.Calls) == 0 {
		r.askAhead(ctx, f, &call)
	}
	err := r.answer(ctx, in)
	return in.answer, err
}

// conclude puts a step's final reading in its record and, where the rules allow, in the cache.
func (r *run) conclude(read reading) {
	r.saw(read.frame)
	r.record.Thought = read.Thought
	if read.scene.restless {
		r.note("part of the screen never stopped moving")
	}
	if read.recalled != nil {
		r.hit()
		r.memory.use(read.recalled)
		return
	}
	statement := queryTypes[r.record.Name] == adapters.Statement && !r.inPopup
	if read.key == "" || statement && read.Value == false {
		return
	}
	value, err := json.Marshal(read.Value)
	switch never := replay.StorableAnswer(read.Evidence); {
	case never != nil:
		r.record.Replay.Why = never.Error()
	case err == nil && !read.scene.restless && r.Redact(string(value)) == string(value):
		r.memory.record(read.key, &replay.Entry{
			Frame: replay.PrintOf(read.frame), Value: value, Thought: r.Redact(read.Thought), Wait: r.eye.delay(read.scene),
		})
	}
}

func (r *run) assert(ctx context.Context, call action.Call, judge func(context.Context, action.Call) (adapters.Answer, error)) (any, error) {
	answer, err := judge(ctx, call)
	if err != nil {
		return nil, err
	}
	result := map[string]any{"pass": answer.Value == true, "thought": answer.Thought}
	if answer.Value == true {
		return result, nil
	}
	err = &AssertionError{Statement: call.Prompt("prompt").Text, Reason: answer.Thought, Message: call.Text("errorMessage")}
	result["message"] = err.Error()
	return result, err
}

// judgeMoments looks for a moment since the last action at which a statement
// was true. A toast may be gone long before a model has answered.
func (r *run) judgeMoments(ctx context.Context, call action.Call) (adapters.Answer, error) {
	if _, err := r.eye.look(ctx); err != nil {
		return adapters.Answer{}, err
	}
	var last reading
	for judged := 0; last.Value != true; judged++ {
		for judged == len(r.eye.moments) {
			s, err := r.eye.lookLit(ctx)
			if err != nil {
				return adapters.Answer{}, err
			}
			if judged == 0 && len(r.eye.moments) == 0 {
				r.eye.moments = append(r.eye.moments, s.frame)
			}
			if judged < len(r.eye.moments) {
				break
			}
			if changed, err := r.eye.awaitChange(ctx, s, r.eye.acted.Add(r.options.Patience.Settle)); err != nil || !changed || judged == maxMoments {
				r.conclude(last)
				return last.Answer, err
			}
		}
		var err error
		if last, err = r.readMoment(ctx, call, judged); err != nil {
			return adapters.Answer{}, err
		}
	}
	r.conclude(last)
	return last.Answer, nil
}

func (r *run) readMoment(ctx context.Context, call action.Call, nth int) (read reading, err error) {
	f := r.eye.moments[nth]
	read = reading{scene: &scene{first: f.Taken}, frame: f, key: r.keyOf(call, f)}
	entries, _ := r.memory.entries(read.key)
	for _, entry := range entries {
		if i := slices.IndexFunc(r.eye.moments, entry.Frame.Matches); i >= 0 && json.Unmarshal(entry.Value, &read.Value) == nil {
			read.frame, read.Thought, read.recalled = r.eye.moments[i], entry.Thought, entry
			return read, nil
		}
	}
	if f.Black() {
		return read, errBlack
	}
	r.miss(missReason(read.key, len(entries)).Error())
	read.Answer, err = r.query(ctx, call, f)
	return read, err
}

// waitFor asks about each new scene until a statement is true of one.
func (r *run) waitFor(ctx context.Context, call action.Call) error {
	timeout, interval := call.Duration("timeout"), call.Duration("checkIntervalMs")
	deadline := time.Now().Add(timeout)
	r.waitEnds = deadline
	defer func() { r.waitEnds = time.Time{} }()
	for asks := 1; ; asks++ {
		asked := time.Now()
		read, err := r.read(ctx, call)
		if errors.Is(err, adb.ErrSecure) && asked.Before(deadline) {
			continue
		}
		if err != nil {
			return err
		}
		if read.Value == true {
			r.conclude(read)
			return nil
		}
		r.paid(r.ahead.dropExcept(nil))
		again, err := r.clearPopups(ctx, call)
		if err == nil && !again && asked.Before(deadline) {
			again, err = r.awaitNews(ctx, read.scene, asked, min(interval, time.Duration(asks-1)*r.options.Patience.Hold), interval, deadline)
		}
		if err != nil {
			return err
		}
		if !again {
			r.conclude(read)
			return &TimeoutError{What: fmt.Sprintf("%q", call.Prompt("prompt").Text), After: timeout, Reason: read.Thought}
		}
	}
}

// awaitNews reports whether there is something new to ask about by the deadline:
// another scene after at least pause, or a restless one after interval.
func (r *run) awaitNews(ctx context.Context, s *scene, asked time.Time, pause, interval time.Duration, deadline time.Time) (bool, error) {
	if err := sleep(ctx, min(time.Until(asked.Add(pause)), time.Until(deadline))); err != nil {
		return false, err
	}
	if next := asked.Add(interval); s.restless && next.Before(deadline) {
		deadline = next
	}
	changed, err := r.eye.awaitChange(ctx, s, deadline)
	return changed || s.restless, err
}
