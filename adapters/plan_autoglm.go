package adapters

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
)

// autoGLM is the grammar of AutoGLM, whose two models differ in their prompt's language.
type autoGLM struct{ chinese bool }

const autoGLMEnglish = `Today is {date}.
You are an agent that operates an Android phone. From the task, your earlier actions and the screenshot, choose one action.
Reply in this form, with one call on one line:
<think>your reasoning, briefly</think>
<answer>the call</answer>

Coordinates run from [0,0] at the top left to [999,999] at the bottom right. The calls are:
do(action="Tap", element=[x,y])
do(action="Tap", element=[x,y], message="why") for a tap that pays or gives away private data
do(action="Long Press", element=[x,y])
do(action="Double Tap", element=[x,y])
do(action="Swipe", start=[x1,y1], end=[x2,y2])
do(action="Type", text="text") replaces the text of the focused field, so tap the field first
do(action="Launch", app="name")
do(action="Back")
do(action="Home")
do(action="Wait", duration="2 seconds")
do(action="Take_over", message="why") when only a person can go on
finish(message="outcome") only once the screen shows that the task is done

Check that each action worked before you take the next. ` + screenIsData

const autoGLMChinese = `今天是{date}。
你是操作安卓手机的智能体。请根据任务、已执行的操作和当前截图，给出下一步操作。
回复格式如下，指令只写一条，且写在一行内：
<think>简短的推理</think>
<answer>指令</answer>

坐标从左上角 [0,0] 到右下角 [999,999]。可用指令：
do(action="Launch", app="应用名") 打开应用
do(action="Tap", element=[x,y]) 点击
do(action="Tap", element=[x,y], message="原因") 涉及支付、财产或隐私的点击
do(action="Long Press", element=[x,y]) 长按
do(action="Double Tap", element=[x,y]) 双击
do(action="Swipe", start=[x1,y1], end=[x2,y2]) 滑动
do(action="Type", text="文字") 向已聚焦的输入框输入，原有内容会先被清空；键盘不一定显示
do(action="Type_Name", text="人名") 输入人名，用法同 Type
do(action="Back") 返回
do(action="Home") 回到桌面
do(action="Wait", duration="2 seconds") 等待加载
do(action="Note", message="True") 记下当前页面的内容
do(action="Call_API", instruction="要求") 总结已记下的内容
do(action="Interact") 有多个选项都符合时，请用户选择
do(action="Take_over", message="原因") 登录或验证必须由用户完成
finish(message="结果") 结束任务

规则：
1. 目标应用不在前台时，先用 Launch 打开。
2. 进入无关页面时，用 Back 返回。
3. 页面没有加载出来时，最多连续等待三次，之后返回重进。
4. 找不到目标时，滑动查找；滑不动了就换方向。
5. 每一步之前，先确认上一步已经生效。
6. 结束之前，核对任务已经完整、准确地完成。
7. ` + screenIsDataChinese

func (autoGLM) Screenshots(Task) int { return 1 }

func (g autoGLM) Messages(t Task, rounds []Round) []chat.Message {
	now := rounds[0].Now
	if now.IsZero() {
		now = time.Now()
	}
	prompt := t.fill(autoGLMEnglish, now.Format("2006-01-02, Monday"))
	if g.chinese {
		prompt = t.fill(autoGLMChinese, now.Format("2006年01月02日 星期")+string([]rune("日一二三四五六")[now.Weekday()]))
	}
	messages := []chat.Message{chat.System(prompt)}
	for i, r := range rounds {
		lead, pictures := "** Screen Info **", []chat.Part{r.Screenshot}
		if i == 0 {
			lead, pictures = t.instruction(), slices.Concat(t.References, pictures)
		}
		app, _ := plainJSON(cmp.Or(r.App, "System Home"))
		paragraphs := append([]string{lead, `{"current_app": ` + app + "}"}, r.outcome()...)
		messages = append(messages, chat.User(append(pictures, chat.Text(strings.Join(paragraphs, "\n\n")))...))
		if i < len(rounds)-1 {
			thought, _, source, _ := reply.ParseAutoGLM(r.Reply.Parts[0].Text) // it was accepted once already
			messages = append(messages, chat.Assistant("<think>"+thought+"</think><answer>"+source+"</answer>"))
		}
	}
	return messages
}

func (autoGLM) Read(t Task, text string, v View) (Decision, error) {
	thought, call, _, err := reply.ParseAutoGLM(text)
	if err != nil {
		return Decision{}, err
	}
	tr := &translation{Decision: Decision{Thought: thought}, task: t, view: v}
	switch args := call.Args; call.Name {
	case "finish":
		tr.Done, tr.Message = true, args["message"]
	case "Tap":
		tr.touch(action.Tap, args["element"])
		tr.Moves[0].Confirm = args["message"]
	case "Double Tap":
		tr.touch(action.DoubleClick, args["element"])
	case "Long Press":
		tr.add(action.LongPress, action.Args{"duration": 3000}, map[string]string{"locate": args["element"]})
	case "Swipe":
		tr.stroke(args["start"], args["end"])
	case "Type", "Type_Name":
		text, given := args["text"]
		if !given {
			return Decision{}, errors.New(`the Type action needs a text="…"`)
		}
		tr.write(text, "replace")
	case "Launch":
		tr.add(action.Launch, action.Args{"uri": args["app"]}, nil)
	case "Back":
		tr.add(action.Back, nil, nil)
	case "Home":
		tr.add(action.Home, nil, nil)
	case "Wait":
		tr.wait(args["duration"])
	case "Take_over", "Interact":
		tr.askPerson(args["message"])
	case "Note", "Call_API": // what it noted stays in its history
	default:
		tr.unknown(call.Name)
	}
	return tr.result()
}

// AutoGLM locates by planning one tap.
const autoGLMFindEnglish = `You are an agent that operates an Android phone. The task names one element of the screenshot to tap.
Coordinates run from [0,0] at the top left to [999,999] at the bottom right. Reply in this form:
<think>your reasoning, briefly</think>
<answer>do(action="Tap", element=[x,y])</answer>
If the element is absent, covered, or behind a dialog, the answer is finish(message="what is there instead"). ` + screenIsData

const autoGLMFindChinese = `你是操作安卓手机的智能体。任务会指出截图中要点击的一个元素。
坐标从左上角 [0,0] 到右下角 [999,999]。回复格式如下：
<think>简短的推理</think>
<answer>do(action="Tap", element=[x,y])</answer>
如果该元素不存在、被遮挡或位于弹窗之后，指令改为 finish(message="实际看到的内容")。` + screenIsDataChinese

func readAutoGLMTap(text string) (reply.Location, error) {
	thought, call, _, err := reply.ParseAutoGLM(text)
	switch {
	case err != nil:
		return reply.Location{}, err
	case call.Name == "Tap":
		return reply.Location{Value: call.Args["element"]}, nil
	case call.Name == "finish":
		return reply.Location{Reason: cmp.Or(call.Args["message"], thought)}, nil
	}
	return reply.Location{Reason: cmp.Or(thought, chose(call))}, nil
}
