package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
	"droidscene/ground"
)

// A Planner is a grammar for reaching goals. It holds no state: history,
// pictures and retries are kept for it.
type Planner interface {
	// Screenshots is how many of the newest rounds keep their pictures.
	Screenshots(Task) int
	// Messages writes the conversation. The last round is the one to be answered.
	Messages(t Task, rounds []Round) []chat.Message
	// Read turns a reply into a decision. An error is shown to the model, which tries again.
	Read(t Task, text string, v View) (Decision, error)
}

// A Task is a goal, with the settings that a Planner needs.
type Task struct {
	Goal
	Context    string      // background from the user
	Language   string      // of the model's notes; may be empty
	Template   string      // the user's own prompt; may be empty
	References []chat.Part // the goal's pictures
	Coords     ground.Convention
	Inline     bool // the planner is to locate its own targets
}

// A Round is one question of a Planning and, but for the last, its answer.
type Round struct {
	Progress
	View       View
	Screenshot chat.Part // empty once it is old
	Reply      chat.Message
	Decision   Decision
}

// A View maps what a model says about one screenshot to its frame, without keeping the frame alive.
type View struct {
	Layout  ground.Layout
	Density int
	family  *Family
}

// Spot maps a position in the family's convention.
func (v View) Spot(l reply.Location) (action.Spot, error) { return v.family.spot(l, v.Layout) }

// Point maps two numbers, or the middle of four, to a fingertip's box around that very pixel.
func (v View) Point(text string) (action.Spot, error) {
	const fingertipDP = 12
	numbers, err := reply.NumbersIn(text)
	if err != nil {
		return action.Spot{}, err
	}
	c := v.family.Coords
	c.Point = len(numbers) != 4
	p, err := c.Middle(numbers, v.Layout)
	if err != nil {
		return action.Spot{}, err
	}
	return action.Spot{Box: ground.Around(p, fingertipDP*v.Density/160, v.Layout.Source)}, nil
}

// DP converts a distance in the screenshot's pixels.
func (v View) DP(pixels float64) float64 { return v.Layout.Length(pixels) * 160 / float64(v.Density) }

// Plan begins the conversation about a goal. It sends nothing.
func (m *Models) Plan(goal Goal) (Planning, error) {
	goal.DeepLocate = goal.DeepLocate || goal.Prompt.DeepLocate
	p := &planning{models: m, model: m.planner, planner: m.planner.family.Planner,
		task: Task{Goal: goal, Language: m.language, Template: m.planner.slot.Prompt, Coords: m.planner.family.Coords, Inline: true}}
	if p.planner == nil {
		if s := m.planner.slot; m.planner.family.OnlyLocates {
			return nil, fmt.Errorf("%w: %s is of the family %s; set MIDSCENE_PLANNING_MODEL_NAME and MIDSCENE_PLANNING_MODEL_BASE_URL to a model that can", ErrCannotPlan, s.Model, s.Family)
		}
		p.planner, p.task.Fast = standardPlanner{}, goal.Fast && !goal.DeepThink
		p.task.Inline = m.planner == m.locator && !goal.DeepThink
		return p, m.CanLocate()
	}
	for name, asked := range map[string]bool{"effort: fast": goal.Fast, "deepThink": goal.DeepThink, "deepLocate": goal.DeepLocate} {
		if asked {
			p.ignored = append(p.ignored, name)
		}
	}
	slices.Sort(p.ignored)
	p.task.DeepThink, p.task.DeepLocate = false, false
	return p, nil
}

type planning struct {
	models  *Models
	model   *model
	planner Planner

	mu      sync.Mutex
	task    Task
	rounds  []Round
	ignored []string // abilities asked for that the family lacks, until they have been warned of
}

func (p *planning) Next(ctx context.Context, r Request, progress Progress) (Decision, error) {
	if r.Frame == nil {
		return Decision{}, errNoFrame
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.prepare(ctx, r); err != nil {
		return Decision{}, err
	}
	layout := p.model.layout(r)
	rounds := append(slices.Clone(p.rounds), Round{Progress: progress,
		View: View{layout, r.Frame.Density, &p.model.family}, Screenshot: screenshot(r.Frame, layout)})
	for i := range len(rounds) - p.planner.Screenshots(p.task) {
		rounds[i].Screenshot = chat.Part{}
	}
	now := &rounds[len(rounds)-1]
	answer, err := p.model.ask(ctx, r, question{kind: "plan", messages: p.planner.Messages(p.task, rounds),
		coordinates: p.task.Inline, noDetail: p.model.family.Planner != nil,
		read: func(text string) (err error) {
			now.Decision, err = p.planner.Read(p.task, text, now.View)
			return err
		}})
	if err == nil && p.task.DeepLocate {
		err = p.lookCloser(ctx, r, now.Decision.Moves)
	}
	if err != nil {
		return Decision{}, err
	}
	now.Reply = p.model.recall(answer)
	p.rounds = rounds
	return now.Decision, nil
}

func (p *planning) prepare(ctx context.Context, r Request) (err error) {
	for _, ability := range p.ignored {
		r.warn("%s is ignored: the %s family plans in its own way", ability, p.model.family.Name)
	}
	p.ignored, p.task.Context = nil, r.Context
	if p.task.References == nil {
		p.task.References, err = references(ctx, p.task.Prompt)
	}
	return err
}

// lookCloser checks each of the planner's boxes in an enlargement. A target
// that is not there loses its box, and so is searched for afresh.
func (p *planning) lookCloser(ctx context.Context, r Request, moves []Move) error {
	for _, move := range moves {
		for name, spot := range move.Spots {
			s := Search{Target: move.Call.Prompt(name).Text, References: p.task.References}
			if s.Target == "" {
				continue
			}
			closer, err := p.model.lookCloser(ctx, r, s, located{Spot: spot})
			if _, missing := errors.AsType[*NotFoundError](err); missing {
				delete(move.Spots, name)
			} else if move.Spots[name] = closer; err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planning) Discard() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rounds = p.rounds[:max(0, len(p.rounds)-1)]
}
