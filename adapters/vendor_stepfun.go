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
	builtin(Family{Coords: thousandthsPoint, Map: mapLoosely, Temperature: 0.1, ReplanLimit: 40, Planner: gelab{},
		Fields: func(Reasoning) map[string]any { return map[string]any{"top_p": 0.95} },
		// It has no format for locating, so it is asked to plan one tap.
		Locator: pointLocator{user: after(gelabStart + gelabClick + gelabAbort + gelabFormat + "要找的元素不存在、被遮挡或位于弹窗之后时，使用 ABORT。\n用户指令：点击 "),
			textFirst: true, read: readGELabClick}}, "gelab")
}

// gelab is the grammar of GELab-Zero, which sees one picture and its own summary of the steps before.
type gelab struct{}

const (
	gelabStart  = "你是操作安卓手机的智能体。请根据用户指令、历史动作和当前截图，给出下一步操作。\n坐标以左上角为原点，x 向右，y 向下，范围都是 0-1000。\n\n可用操作：\n"
	gelabClick  = "action:CLICK\tpoint:x,y\n"
	gelabAbort  = "action:ABORT\tvalue:无法继续的原因\n"
	gelabFormat = "\n输出格式如下，各字段用制表符分隔：\n<THINK> 简短的推理 </THINK>\nexplain:这一步的目的\taction:操作及其参数\tsummary:包括这一步在内的历史总结\n" + screenIsDataChinese + "\n"
	gelabPrompt = gelabStart + gelabClick + "action:LONGPRESS\tpoint:x,y\naction:TYPE\tvalue:文字\tpoint:x,y\naction:SLIDE\tpoint1:x1,y1\tpoint2:x2,y2\n" +
		"action:AWAKE\tvalue:应用名\naction:WAIT\tvalue:秒数\naction:INFO\tvalue:向用户提出的问题\n" + gelabAbort +
		"action:COMPLETE\treturn:结果，截图显示任务已完成时才可使用\n" + gelabFormat + "\n用户指令：{instruction}"
)

func (gelab) Screenshots(Task) int { return 1 }

func (gelab) Messages(t Task, rounds []Round) []chat.Message {
	last, summary := len(rounds)-1, ""
	if last > 0 {
		_, call, _ := reply.ParseGELab(rounds[last-1].Reply.Parts[0].Text) // it was accepted once already
		summary = cmp.Or(call.Args["summary"], numbered(rounds[:last]))
	}
	history := append([]string{cmp.Or(summary, "暂无")}, rounds[last].outcome()...)
	text := t.withInstruction(gelabPrompt, rounds[0].date()) + "\n历史动作：" + strings.Join(history, "\n")
	return []chat.Message{chat.User(slices.Concat([]chat.Part{chat.Text(text)}, t.References, []chat.Part{rounds[last].Screenshot})...)}
}

func (gelab) Read(t Task, text string, v View) (Decision, error) {
	thought, call, err := reply.ParseGELab(text)
	if err != nil {
		return Decision{}, err
	}
	args := call.Args
	tr := &translation{Decision: Decision{Thought: thought, Log: args["explain"]}, task: t, view: v}
	switch call.Name {
	case "CLICK":
		tr.touch(action.Tap, args["point"])
	case "LONGPRESS":
		tr.touch(action.LongPress, args["point"])
	case "TYPE":
		tr.typeText(args["value"], args["point"])
	case "SLIDE":
		tr.stroke(args["point1"], args["point2"])
	case "AWAKE":
		tr.add(action.Launch, action.Args{"uri": args["value"]}, nil)
	case "WAIT":
		tr.wait(args["value"])
	case "BACK", "HOME":
		tr.button(call.Name)
	case "INFO":
		tr.askPerson(args["value"])
	case "COMPLETE", "ABORT":
		tr.Done, tr.Failed, tr.Message = true, call.Name == "ABORT", cmp.Or(args["return"], args["value"])
	default:
		tr.unknown(call.Name)
	}
	return tr.result()
}

func readGELabClick(text string) (reply.Location, error) {
	_, call, err := reply.ParseGELab(text)
	switch call.Name {
	case "CLICK":
		return reply.At(call.Args["point"]), err
	case "ABORT":
		return reply.Location{Reason: call.Args["value"]}, err
	}
	return reply.Location{Reason: chose(call)}, err
}
