package loop

import (
	"context"
	"encoding/json"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/match"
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
		} else if err == nil && held && call.Name() == action.Boolean && read.Value == false {
			again, err = r.clearPopups(ctx, call) // or one would send a condition down the wrong branch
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
	if entry != nil && entry.Frame.Check(s.frame) == nil && json.Unmarshal(entry.Value, &read.Value) == nil {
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
		usable := match.Same(in.frame, f)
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
			Frame: match.FingerprintOf(read.frame), Value: value, Thought: r.Redact(read.Thought), Wait: r.eye.delay(read.scene),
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
