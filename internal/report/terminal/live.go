package terminal

import (
	"cmp"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

const tick = 100 * time.Millisecond

// live keeps the progress on the screen, beneath the printed lines.
type live struct {
	program *tea.Program
	ended   chan struct{}
}

func startLive(out io.Writer, p *progress, colour bool) *live {
	profile := colorprofile.NoTTY
	if colour {
		profile = colorprofile.ANSI
	}
	// With no input the terminal stays in its usual mode, so Ctrl-C is still a signal.
	l := &live{ended: make(chan struct{}), program: tea.NewProgram(display{progress: p, width: 80, height: 24},
		tea.WithOutput(out), tea.WithInput(nil), tea.WithoutSignalHandler(),
		tea.WithColorProfile(profile), tea.WithFPS(int(time.Second/tick)))}
	go func() {
		defer close(l.ended)
		_, _ = l.program.Run() // if it fails, println says so and plain lines take over
	}()
	return l
}

// println reports whether the display was there to take the line.
func (l *live) println(line string) bool {
	select {
	case <-l.ended:
		return false
	default:
		l.program.Send(tea.Println(cmp.Or(line, " "))()) // an empty line would be dropped
		return true
	}
}

func (l *live) stop() {
	l.program.Send(leave{})
	<-l.ended
}

type (
	redraw struct{}
	leave  struct{}
)

type display struct {
	progress      *progress
	width, height int
	content       string
}

func (d display) Init() tea.Cmd { return func() tea.Msg { return redraw{} } }

func (d display) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.width, d.height = cmp.Or(msg.Width, d.width), cmp.Or(msg.Height, d.height)
	case leave:
		return display{}, tea.Quit
	case redraw:
		if d.progress != nil {
			d.content = d.progress.draw(time.Now(), d.width, d.height)
			return d, tea.Tick(tick, func(time.Time) tea.Msg { return redraw{} })
		}
	}
	return d, nil
}

func (d display) View() tea.View { return tea.NewView(d.content) }
