package report

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"droidscene/event"
	"droidscene/internal/report/page"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

// pages names and writes a run's HTML reports: one of the whole run, and one
// more for each reportFileName that only some of its scenarios ask for.
type pages struct {
	run      record.Record
	dir, tag string
	main     string // fixed when first written, so that a browser can reload it
}

// agreed is the value that all jobs have in common, or else zero.
func agreed[T comparable](jobs []event.Job, of func(event.Job) T) (common T) {
	if slices.ContainsFunc(jobs, func(j event.Job) bool { return of(j) != of(jobs[0]) }) {
		return common
	}
	return of(jobs[0])
}

func external(jobs []event.Job) bool {
	return agreed(jobs, func(j event.Job) bool { return j.Report.ExternalAssets })
}

func ownName(j event.Job) string { return strings.TrimSuffix(j.Report.FileName, ".html") }

func (p *pages) path(jobs []event.Job) string {
	name := text.FileName(agreed(jobs, ownName))
	if agreed(jobs, ownName) == "" {
		prefix := agreed(jobs, func(j event.Job) string { return cmp.Or(j.Report.TestID, text.Stem(j.File)) })
		name = text.FileName(cmp.Or(p.tag, prefix, "run")) + "-" + p.run.ID()
	}
	if external(jobs) {
		return filepath.Join(p.dir, name, "index.html")
	}
	return filepath.Join(p.dir, name+".html")
}

func (p *pages) write(path string, jobs []event.Job) error {
	return page.Write(path, p.run, jobs, external(jobs))
}

func (p *pages) reported() ([]event.Job, error) {
	jobs, err := p.run.Jobs()
	return slices.DeleteFunc(jobs, func(j event.Job) bool { return j.Report.Omit }), err
}

func (p *pages) writeMain() error {
	jobs, err := p.reported()
	if err != nil || len(jobs) == 0 {
		return err
	}
	p.main = cmp.Or(p.main, p.path(jobs))
	return p.write(p.main, jobs)
}

// writeAll returns the paths that are to be printed.
func (p *pages) writeAll() (announce []string, err error) {
	jobs, err := p.reported()
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	p.main = cmp.Or(p.main, p.path(jobs))
	byPath := map[string][]event.Job{}
	for _, j := range jobs {
		byPath[p.of(j)] = append(byPath[p.of(j)], j)
	}
	byPath[p.main] = jobs
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if failed := p.write(path, byPath[path]); failed != nil {
			err = errors.Join(err, failed)
		} else if !agreed(byPath[path], func(j event.Job) bool { return j.Report.Quiet }) {
			announce = append(announce, path)
		}
	}
	return announce, err
}

// of is the report that a job's entry in the summary points to.
func (p *pages) of(j event.Job) string {
	switch {
	case j.Report.Omit:
		return ""
	case j.Report.FileName != "":
		return p.path([]event.Job{j})
	}
	return p.main
}
