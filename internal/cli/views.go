package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"droidscene/adb"
	"droidscene/internal/report/text"
)

// A listedView is a view as "droidscene views" shows it.
type listedView struct {
	Text        string   `json:"text,omitempty"`
	Description string   `json:"description,omitempty"`
	Hint        string   `json:"hint,omitempty"`
	ID          string   `json:"id,omitempty"`
	Class       string   `json:"class"`
	States      []string `json:"states,omitempty"`
	Bounds      [4]int   `json:"bounds"` // left, top, right, bottom
}

func (s *system) views(c *cli.Context) error {
	return s.withDevice(c, func(p *phone) error {
		if !c.Bool("json") {
			return p.PrintViews(c.Context, s.stdout)
		}
		views, err := p.listViews(c.Context)
		if err == nil {
			encoded, _ := json.MarshalIndent(views, "", "  ") // strings and numbers
			_, err = fmt.Fprintln(s.stdout, text.CleanJSON(encoded))
		}
		return err
	})
}

// PrintViews writes a table of the views that a step could name.
func (p *phone) PrintViews(ctx context.Context, w io.Writer) error {
	views, err := p.listViews(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TEXT\tID\tKIND\tSTATE")
	for _, v := range views {
		quoted := func(kind, s string) string {
			if s == "" {
				return ""
			}
			return kind + strconv.Quote(text.Head(s, 80))
		}
		label := text.Join(", ", quoted("", v.Text), quoted("description ", v.Description), quoted("hint ", v.Hint))
		kind := v.Class[strings.LastIndex(v.Class, ".")+1:]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", text.Clean(label), text.Line(v.ID[strings.LastIndex(v.ID, "/")+1:], 80), text.Line(kind, 40), strings.Join(v.States, ", "))
	}
	return table.Flush()
}

func (p *phone) listViews(ctx context.Context) ([]listedView, error) {
	views, err := p.session.Agent.Views(ctx)
	listed := []listedView{}
	for _, v := range views {
		if v.Text+v.Description+v.Hint+v.ID != "" {
			listed = append(listed, describeView(v, p.session.Agent.Redact))
		}
	}
	return listed, err
}

func describeView(v adb.View, redact func(string) string) listedView {
	// A field may hold a secret that an earlier command typed, and that this one does not know.
	filled := (v.Editable() || v.Password) && v.Text != "" && v.Text != v.Hint
	if filled {
		v.Text = ""
	}
	listed := listedView{Text: redact(v.Text), Description: redact(v.Description), Hint: redact(v.Hint), ID: v.ID, Class: v.Class,
		Bounds: [4]int{v.Bounds.Min.X, v.Bounds.Min.Y, v.Bounds.Max.X, v.Bounds.Max.Y}}
	for _, state := range []struct {
		name  string
		holds bool
	}{{"clickable", v.Clickable}, {"disabled", !v.Enabled}, {"checked", v.Checked}, {"focused", v.Focused}, {"password", v.Password}, {"filled", filled}} {
		if state.holds {
			listed.States = append(listed.States, state.name)
		}
	}
	return listed
}
