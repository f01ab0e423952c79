package play

import (
	"context"
	"slices"
	"time"

	"droidscene/event"
	"droidscene/internal/script"
)

// pause offers a failed step to Stage.Pause. If the scenario is to go on, it
// takes the edited one in, and returns the current task as that now has it.
func (p *player) pause(ctx context.Context, task script.Task, failure *event.Failure) (script.Task, bool) {
	if p.stage.Pause == nil || failure.Cause.Status() != event.Failed || p.lost {
		return task, false
	}
	began := time.Now()
	edited := p.stage.Pause(ctx, p.scenario, failure)
	p.deadline = p.deadline.Add(time.Since(began))
	if edited == nil {
		return task, false
	}
	tasks, index := slices.Concat(tasksOf(edited), hook("after", edited.After)), p.taskIndex
	if index >= len(tasks) || tasks[index].Name != task.Name {
		index = slices.IndexFunc(tasks, func(t script.Task) bool { return t.Name == task.Name })
	}
	if index < 0 {
		p.stage.warn("the scenario cannot go on, since the file no longer has the task " + task.Name)
		return task, false
	}
	if err := Permit(edited, p.stage); err != nil {
		p.stage.warn("the scenario cannot go on: " + err.Error())
		return task, false
	}
	for name, value := range edited.Secrets {
		p.Agent.AddSecret(name, value)
	}
	p.results.Follow(edited)
	p.scenario, p.taskIndex, p.deadline = edited, index, time.Now().Add(p.limit)
	p.planTasks()
	return tasks[index], true
}
