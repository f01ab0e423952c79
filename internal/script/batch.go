package script

import (
	"path/filepath"
	"slices"

	"droidscene/action"
)

// A Batch is a checked batch file. A zero or nil field was not given.
type Batch struct {
	Files           []string // expanded, in order, duplicates kept
	Setup           string
	Concurrent      int
	ContinueOnError *bool
	Retry           int
	Summary         string
	DotenvOverride  bool
	DotenvDebug     bool
	Overrides       Overrides // Set the flags on top of these
	Warnings        Problems
}

func batchOptions(b *Batch) []option {
	return []option{
		opt("setup", action.Text, &b.Setup, "a scenario to run first"),
		opt("concurrent", action.Count, &b.Concurrent, "the most scenarios to run at once").with(func(o *option) { o.Min = 1 }),
		opt("continueOnError", action.Flag, &b.ContinueOnError, "false stops the run at the first scenario that fails"),
		opt("retry", action.Count, &b.Retry, "extra attempts at a scenario that fails"),
		opt("summary", action.Text, &b.Summary, "the summary file"),
		opt("dotenvOverride", action.Flag, &b.DotenvOverride, "let .env beat the environment"),
		opt("dotenvDebug", action.Flag, &b.DotenvDebug, "say what .env sets"),
		inert("shareBrowserContext", action.Flag),
		inert("headed", action.Flag),
		inert("keepWindow", action.Flag),
	}
}

// LoadBatch reads a batch file. If files are given (--files), they replace its list.
// Its patterns, and those, are relative to its folder. Its error is Problems.
func LoadBatch(file string, o Options, files ...string) (*Batch, error) {
	r, b, dir := newReader(o), &Batch{}, filepath.Dir(file)
	root := r.document(nil, filepath.ToSlash(file), `"files"`)
	if root == nil {
		return nil, r.err()
	}
	if root.get("tasks") != nil {
		r.fail(root.find("tasks").key, "this is a scenario, not a batch file; run it without --config")
		return nil, r.err()
	}
	r.settings(root.pairs, batchOptions(b), slices.Concat([]string{"files", "android", "agent"}, otherPlatforms)...)
	add := func(at *node, pattern string) []string {
		found, err := expand(dir, pattern)
		if err != nil {
			r.fail(at, "%v", err)
		}
		return found
	}
	for _, pattern := range files {
		at := scalar(pattern, root.place)
		at.place.File, at.place.Line = "--files", 0
		b.Files = append(b.Files, add(at, pattern)...)
	}
	if len(files) == 0 {
		for _, item := range r.oneOrMore(root.get("files"), "files") {
			if pattern := r.text(item, "files"); pattern != "" {
				b.Files = append(b.Files, add(item, pattern)...)
			}
		}
	}
	if len(b.Files) == 0 && r.errorCount == 0 {
		r.fail(root, `the batch file has no "files"; list its scenarios, folders or globs under that key`)
	}
	if b.Setup != "" {
		if found := add(root.get("setup"), b.Setup); len(found) == 1 {
			b.Setup = found[0]
		} else if len(found) > 1 {
			r.fail(root.get("setup"), `"setup" matches %d files; name one`, len(found))
		}
	}
	for _, block := range []string{"android", "agent"} {
		pairs, dry := r.mapping(root.get(block), block), r.dryCopy()
		dry.settings(pairs, blockOptions(dry.out, new(*node)))
		b.Overrides.flatten("android", pairs)
	}
	b.Warnings = r.warnings.sorted()
	if err := r.err(); err != nil {
		return nil, err
	}
	return b, nil
}

// flatten adds options as they are written. Their variables are filled in with each scenario's.
func (o *Overrides) flatten(prefix string, pairs []pair) {
	for _, p := range pairs {
		name := prefix + "." + p.key.text
		if p.value.isMapping() && p.key.text == "launch" {
			p.value = p.value.get("uri")
		}
		if p.value.isScalar() {
			_ = o.Set(name, p.value.text) // a mistake here has been reported with its place
		} else if p.value.isMapping() {
			o.flatten(name, p.value.pairs)
		}
	}
}
