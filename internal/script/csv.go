package script

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"droidscene/event"
)

// table reads the CSV file that at names. Each row is a mapping from the header's names to its cells.
func (r *reader) table(at *node) []*node {
	errorsBefore := r.errorCount
	name := besideFile(at, r.text(at, keyExamples))
	if r.errorCount > errorsBefore {
		return nil
	}
	text, found := r.read(at, name)
	if !found {
		return nil
	}
	records := r.records(name, lineEnds.Replace(text))
	if len(records) == 0 || !r.checkHeader(records) {
		return nil
	}
	header, rows := records[0], []*node{}
	for _, record := range records[1:] {
		cells := &node{kind: yaml.MappingNode, place: record[0].place}
		if len(record) < filled(header) || filled(record) > len(header) {
			r.fail(cells, "this row has %d cells, and the header has %d; give each column one, and put a cell that holds the separator in double quotes", len(record), len(header))
		} else if slices.EqualFunc(record, header, func(a, b *node) bool { return a.text == b.text }) {
			r.fail(cells, "this row repeats the header; remove it")
		}
		for i, cell := range record[:min(len(record), len(header))] {
			if header[i].text != "" {
				cells.pairs = append(cells.pairs, pair{header[i], cell})
			} else if cell.text != "" {
				r.fail(header[i], "column %d has values but no name; name it in the first row, and remove any lines above that", i+1)
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

// filled counts a record's cells up to the last that is not empty.
func filled(record []*node) int {
	for len(record) > 0 && record[len(record)-1].text == "" {
		record = record[:len(record)-1]
	}
	return len(record)
}

func (r *reader) checkHeader(records [][]*node) bool {
	header, seen := records[0], map[string]bool{}
	if filled(header) == 1 && slices.ContainsFunc(records[1:], func(record []*node) bool { return filled(record) > 1 }) {
		r.fail(header[0], "the first row must name the columns, and this one names only one; remove any title above the header, or put a cell that holds a comma in double quotes")
		return false
	}
	for _, column := range header {
		if folded := strings.ToLower(column.text); folded != "" && seen[folded] {
			r.fail(column, "two columns are named %.60q; rename one", column.text)
			return false
		} else {
			seen[folded] = true
		}
	}
	return true
}

var (
	// Excel takes, and some programs write, a first line that names the separator.
	separatorLine = regexp.MustCompile(`(?i)^"?sep=([,;\t|])"?\n`)
	inQuotes      = regexp.MustCompile(`"[^"]*"`)
)

// separator returns the one that the header has most of.
func separator(text string) rune {
	header, _, _ := strings.Cut(strings.TrimLeft(inQuotes.ReplaceAllString(text, "x"), " \n"), "\n")
	return slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int { return strings.Count(header, string(a)) - strings.Count(header, string(b)) })
}

// records splits a file into cells, and leaves out empty rows. It returns nil after a mistake.
func (r *reader) records(name, text string) (records [][]*node) {
	at := func(line, column int) *node { return scalar("", event.Place{File: name, Line: line, Column: column}) }
	comma := separator(text)
	if match := separatorLine.FindStringSubmatch(text); match != nil {
		comma, text = rune(match[1][0]), text[len(match[0])-1:]
	}
	lines := strings.Split(text, "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) || hasBadByte(line) }); i >= 0 {
		r.fail(at(i+1, 1), `the file is not UTF-8 text; save it as "CSV UTF-8"`)
		return nil
	}
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.FieldsPerRecord, table.TrimLeadingSpace = comma, -1, comma != '\t'
	for len(records) <= mostRows+1 {
		texts, err := table.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if e, ok := errors.AsType[*csv.ParseError](err); ok {
			r.fail(at(e.StartLine, 1), `a double quote is out of place; put the whole cell in double quotes, and write one within it as ""`)
			return nil
		}
		record := make([]*node, len(texts))
		for i, cell := range texts {
			line, column := table.FieldPos(i)
			if !strings.HasPrefix(lines[line-1][column-1:], `"`) || len(records) == 0 {
				cell = strings.TrimSpace(cell)
			}
			record[i] = scalar(cell, at(line, column).place)
		}
		if filled(record) > 0 {
			records = append(records, record)
		}
	}
	return records
}
