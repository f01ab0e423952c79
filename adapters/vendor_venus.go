package adapters

import (
	"cmp"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
)

func init() {
	builtin(Family{Coords: thousandthsPoint, MaxTokens: 2048, ReplanLimit: 40, Planner: venus{},
		Locator: pointLocator{user: func(target string) string {
			return "Give the center point of this element: " + target + "\nReply with just [x,y], or with [-1,-1] if it is absent, covered, or behind a dialog."
		}}}, "ui-venus")
}

// venus is the grammar of UI-Venus 1.5, which sees one picture and its history as text.
type venus struct{}

const venusPrompt = `你是操作安卓手机的智能体。请根据任务、先前的动作和当前截图，给出下一步操作。

### 可用操作
坐标从左上角 (0,0) 到右下角 (999,999)。
Click(box=(x1,y1))
LongPress(box=(x1,y1))
Scroll(start=(x1,y1), end=(x2,y2)) 滑动
Drag(start=(x1,y1), end=(x2,y2)) 按住后拖动
Type(content='') 向已聚焦的输入框输入，键盘不一定显示
Launch(app='')
Wait()
PressBack()
PressHome()
PressEnter()
PressRecent()
CallUser(content='') 必须由用户接管时使用
Finished(content='') 截图显示任务已完成时才可使用

### 输出格式
<think>简短的推理</think>
<action>一个操作</action>
<conclusion>这一步做了什么</conclusion>
` + screenIsDataChinese + `

### 用户任务
{instruction}`

func (venus) Screenshots(Task) int { return 1 }

func (venus) Messages(t Task, rounds []Round) []chat.Message {
	last := len(rounds) - 1
	history := append([]string{numbered(rounds[:last])}, rounds[last].outcome()...)
	text := t.withInstruction(venusPrompt, rounds[0].date()) + "\n\n### 先前的动作\n" + strings.Join(history, "\n")
	return []chat.Message{chat.User(slices.Concat([]chat.Part{chat.Text(text)}, t.References, []chat.Part{rounds[last].Screenshot})...)}
}

func (venus) Read(t Task, text string, v View) (Decision, error) {
	thought, conclusion, call, err := reply.ParseVenus(text)
	if err != nil {
		return Decision{}, err
	}
	tr := &translation{Decision: Decision{Thought: thought, Log: cmp.Or(conclusion, reply.Tag(text, "action"))}, task: t, view: v}
	switch args := call.Args; call.Name {
	case "Click":
		tr.touch(action.Tap, args["box"])
	case "LongPress":
		tr.touch(action.LongPress, args["box"])
	case "Scroll":
		tr.stroke(args["start"], args["end"])
	case "Drag":
		tr.add(action.DragAndDrop, nil, map[string]string{"from": args["start"], "to": args["end"]})
	case "Type":
		tr.typeText(args["content"], "")
	case "Launch":
		tr.add(action.Launch, action.Args{"uri": args["app"]}, nil)
	case "Wait":
		tr.wait("")
	case "PressBack", "PressHome", "PressEnter", "PressRecent":
		tr.button(strings.TrimPrefix(call.Name, "Press"))
	case "CallUser":
		tr.askPerson(args["content"])
	case "Finished":
		tr.Done, tr.Message = true, args["content"]
	default:
		tr.unknown(call.Name)
	}
	return tr.result()
}
