package adapters

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
)

// uiTARS is the grammar of one variant of UI-TARS.
type uiTARS struct {
	actions   string // its signatures, in the spelling that it was trained on
	boxTokens bool   // servers strip these from its replies, but it expects them in its history
}

var (
	uiTARSFirst = uiTARS{boxTokens: true, actions: `click(start_box='<|box_start|>(x1,y1)<|box_end|>')
long_press(start_box='<|box_start|>(x1,y1)<|box_end|>', time='')
scroll(start_box='<|box_start|>(x1,y1)<|box_end|>', end_box='<|box_start|>(x3,y3)<|box_end|>')`}

	uiTARSOpen = uiTARS{boxTokens: true, actions: `click(start_box='<|box_start|>(x1,y1)<|box_end|>')
long_press(start_box='<|box_start|>(x1,y1)<|box_end|>')
scroll(start_box='<|box_start|>(x1,y1)<|box_end|>', direction='down or up or right or left')
drag(start_box='<|box_start|>(x1,y1)<|box_end|>', end_box='<|box_start|>(x3,y3)<|box_end|>')
open_app(app_name='')`}

	uiTARSDoubao = uiTARS{actions: `click(point='<point>x1 y1</point>')
long_press(point='<point>x1 y1</point>')
scroll(point='<point>x1 y1</point>', direction='down or up or right or left')
drag(start_point='<point>x1 y1</point>', end_point='<point>x2 y2</point>')
open_app(app_name='')`}
)

func (g uiTARS) prompt() string {
	return `You are a GUI agent on an Android phone. From a task, your earlier actions and screenshots, choose the next action.

## Output Format
Thought: ...
Action: ...

## Action Space
` + g.actions + `
type(content='') # Goes into the focused field. Escape with \', \" and \n. End with \n to submit.
press_home()
press_back()
wait()
finished(content='') # Only once the screen shows that the task is done.

## Note
- Write the Thought in {language}.
- In it, make a short plan, and end by naming the next action and its target.
- ` + screenIsData + `

## User Instruction
{instruction}`
}

func (uiTARS) Screenshots(Task) int { return 5 }

var (
	reflection = regexp.MustCompile(`(?s)Reflection:.*?(Action_Summary:|Action:)`)
	barePoint  = regexp.MustCompile(`(_box=')(\(\d+,\s*\d+\))'`)
)

func (g uiTARS) Messages(t Task, rounds []Round) []chat.Message {
	prompt := t.withInstruction(g.prompt(), rounds[0].date())
	messages := []chat.Message{chat.User(slices.Concat([]chat.Part{chat.Text(prompt)}, t.References)...)}
	for i, r := range rounds {
		messages = append(messages, chat.User(chat.Text(strings.Join(r.outcome(), "\n")), r.Screenshot))
		if i < len(rounds)-1 {
			said := reflection.ReplaceAllString(r.Reply.Parts[0].Text, "$1")
			if g.boxTokens {
				said = barePoint.ReplaceAllString(said, "$1<|box_start|>$2<|box_end|>'")
			}
			messages = append(messages, chat.Assistant(said))
		}
	}
	return messages
}

func (uiTARS) Read(t Task, text string, v View) (Decision, error) {
	thought, calls, err := reply.ParseUITARS(text)
	tr := &translation{Decision: Decision{Thought: thought}, task: t, view: v, err: err}
	for _, call := range calls {
		if call.Name != "finished" {
			tr.fromUITARS(call)
			continue
		}
		// A claim made before the reply's own actions have run cannot have been seen: the next round decides.
		if len(tr.Moves) == 0 {
			tr.Done, tr.Message = true, call.Args["content"]
		}
		break
	}
	return tr.result()
}

func (tr *translation) fromUITARS(call reply.Call) {
	start, end := call.Args["start"], call.Args["end"]
	switch call.Name {
	case "click", "left_single":
		tr.touch(action.Tap, start)
	case "left_double":
		tr.touch(action.DoubleClick, start)
	case "long_press", "right_single":
		tr.touch(action.LongPress, start)
	case "drag":
		tr.stroke(start, end)
	case "scroll":
		if end != "" {
			tr.stroke(start, end)
		} else {
			tr.scroll(call.Args["direction"], start)
		}
	case "type":
		text, submit := strings.CutSuffix(call.Args["content"], "\n")
		if text != "" {
			tr.write(text, "typeOnly")
		}
		if submit {
			tr.add(action.KeyboardPress, action.Args{"keyName": "Enter"}, nil)
		} else if text == "" {
			tr.err = cmp.Or(tr.err, errors.New("type needs a content"))
		}
	case "hotkey":
		tr.add(action.KeyboardPress, action.Args{"keyName": strings.Join(strings.Fields(call.Args["key"]), "+")}, nil)
	case "open_app":
		tr.add(action.Launch, action.Args{"uri": call.Args["app_name"]}, nil)
	case "press_home":
		tr.add(action.Home, nil, nil)
	case "press_back":
		tr.add(action.Back, nil, nil)
	case "wait":
		tr.add(action.Sleep, nil, nil)
	case "call_user":
		tr.askPerson("")
	default:
		tr.unknown(call.Name)
	}
}
