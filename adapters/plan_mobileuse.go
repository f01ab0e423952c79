package adapters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
)

// mobileUse plans with calls of the function mobile_use, as the GUI models that are built on Qwen3-VL do.
type mobileUse struct {
	prompt      string
	screenshots int
	listsOlder  bool // rounds with no picture become numbered lines, and do not stay as turns
}

func (g mobileUse) Screenshots(Task) int { return g.screenshots }

func (g mobileUse) Messages(t Task, rounds []Round) []chat.Message {
	lead, first := "Instruction: "+t.instruction(), 0
	if g.listsOlder {
		first = max(0, len(rounds)-g.screenshots)
		lead += "\n\nPrevious actions:\n" + cmp.Or(numbered(rounds[:first]), "None")
	}
	messages := []chat.Message{chat.System(t.fill(g.prompt, rounds[0].date()))}
	for i := first; i < len(rounds); i++ {
		var parts []chat.Part
		if i == first {
			parts = append(slices.Clone(t.References), chat.Text(lead))
		}
		messages = append(messages, chat.User(append(parts, chat.Text(strings.Join(rounds[i].outcome(), "\n")), rounds[i].Screenshot)...), rounds[i].Reply)
	}
	return messages[:len(messages)-1]
}

// A finger that moves one way reveals the other side.
var revealed = map[string]string{"up": "down", "down": "up", "left": "right", "right": "left"}

func (mobileUse) Read(t Task, text string, v View) (Decision, error) {
	thought, call, err := reply.ParseToolCall(text)
	if err != nil {
		return Decision{}, err
	}
	tr := &translation{Decision: Decision{Thought: thought}, task: t, view: v}
	switch args, at := call.Args, call.Args["coordinate"]; call.Name {
	case "click":
		tr.touch(action.Tap, at)
	case "double_click":
		tr.touch(action.DoubleClick, at)
	case "long_press":
		tr.add(action.LongPress, action.Args{"duration": millis(args["time"], 2)}, map[string]string{"locate": at})
	case "swipe", "scroll":
		if end := args["coordinate2"]; end != "" {
			tr.stroke(at, end)
		} else if side := revealed[strings.ToLower(args["direction"])]; side != "" && call.Name == "swipe" {
			tr.scroll(side, at)
		} else {
			return Decision{}, fmt.Errorf(`%s needs a "coordinate2", or to be a swipe with a "direction"`, call.Name)
		}
	case "drag":
		tr.stroke(args["start_coordinate"], args["end_coordinate"])
	case "type":
		tr.typeText(args["text"], "")
	case "key", "system_button":
		tr.button(cmp.Or(args["button"], args["text"]))
	case "open", "open_app":
		tr.add(action.Launch, action.Args{"uri": args["text"]}, nil)
	case "wait":
		tr.wait(args["time"])
	case "interact", "ask_user":
		tr.askPerson(args["text"])
	case "answer":
		tr.Done, tr.Message = true, args["text"]
	case "terminate":
		status := strings.ToLower(args["status"])
		if tr.Done, tr.Failed, tr.Message = true, status != "success", thought; tr.Failed && !strings.HasPrefix(status, "fail") {
			return Decision{}, fmt.Errorf(`the "status" must be success or failure, not %.40q`, status)
		}
	default:
		tr.unknown(call.Name)
	}
	return tr.result()
}
