package script

import (
	"fmt"
	"slices"
	"strings"

	"droidscene/internal/clip"
)

const (
	keyExamples = "examples"
	keyRow      = "row"
	mostRows    = 10_000
)

// A row is one example, for which the scenario runs once.
type row struct {
	cells    *node // a mapping
	fromFile bool  // its cells are plain text, in which ${…} means nothing
	number   int   // from 1
	label    string
	values   map[string]any // trees
}

// examples reads the rows, or returns nil if there are none.
func (r *reader) examples(p pair) []row {
	var rows []row
	errorsBefore := r.errorCount
	switch {
	case p.key == nil:
		return nil
	case p.value.isScalar():
		for _, cells := range r.table(p.value) {
			rows = append(rows, row{cells: cells, fromFile: true})
		}
	case p.value.isMapping():
		r.fail(p.key, `"examples" is a CSV file, or a list of mappings: begin each with "- "`)
	default:
		for _, cells := range p.value.items {
			if !cells.isMapping() || len(cells.pairs) == 0 {
				r.fail(cells, "an example is a mapping, such as {email: ada@example.com}")
			}
			rows = append(rows, row{cells: cells})
		}
	}
	if len(rows) == 0 && r.errorCount == errorsBefore {
		r.fail(p.key, `"examples" has no rows, so nothing would be tested; add one`)
	} else if len(rows) > mostRows {
		r.fail(p.key, `"examples" has more than %d rows; split it`, mostRows)
	}
	taken := map[string]int{}
	for i := range rows {
		label := r.label(rows[i].cells, i+1)
		for base := label; taken[strings.ToLower(label)] > 0; {
			taken[strings.ToLower(base)]++
			label = fmt.Sprintf("%s (%d)", base, taken[strings.ToLower(base)])
		}
		rows[i].number, rows[i].label, taken[strings.ToLower(label)] = i+1, label, 1
	}
	return rows
}

// label names a row by its first cell that is no secret, so that it keeps its history and cache when rows are added.
func (r *reader) label(cells *node, number int) string {
	for _, p := range cells.pairs {
		if text := strings.Join(strings.Fields(p.value.text), " "); text != "" && !r.isSecret(keyRow+"."+p.key.text) {
			return clip.Bytes(text, 60)
		}
	}
	return fmt.Sprint("row ", number)
}

// rowValues reads the current row's cells.
func (r *reader) rowValues() map[string]any {
	outside, values := *r, map[string]any{}
	outside.params, outside.results, outside.row = nil, nil, nil
	for _, p := range r.row.cells.pairs {
		name := keyRow + "." + p.key.text
		var tree any = reference{written: "${" + name + "}"}.given(p.value.text)
		if !r.row.fromFile && !p.value.isBlank() {
			tree = outside.data(p.value)
		}
		values[p.key.text] = r.hideIf(r.isSecret(name), name, tree)
	}
	return values
}

// inRow says which row the errors came from, since the others may be sound.
func (ps Problems) inRow(example row) Problems {
	ps = slices.Clone(ps)
	for i, p := range ps {
		if p.unset == "" && !strings.HasPrefix(p.Message, "warning: ") && (example.number > 1 || strings.Contains(p.Message, "${"+keyRow+".")) {
			ps[i].Message += fmt.Sprintf(" (in the example at %s:%d)", example.cells.place.File, example.cells.place.Line)
		}
	}
	return ps
}
