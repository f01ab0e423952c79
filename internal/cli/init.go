package cli

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"droidscene/internal/atomicfile"
	"droidscene/internal/script"
)

var (
	//go:embed project/example.yaml
	exampleScenario []byte
	//go:embed project/env.example
	exampleEnv []byte
	//go:embed project/workflow.yml.tmpl
	workflowTemplate string
)

// initProject writes a first project, and replaces no file.
func (s *system) initProject(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("name one folder, or none for this one")
	}
	dir := cmp.Or(c.Args().First(), ".")
	var workflow bytes.Buffer
	// GitHub's own expressions are in braces.
	parsed := template.Must(template.New("workflow").Delims("[[", "]]").Parse(workflowTemplate))
	if err := parsed.Execute(&workflow, map[string]bool{"Simulator": c.Bool("simulator")}); err != nil {
		return err
	}
	for _, file := range []struct {
		name    string
		content []byte
	}{
		{"scenarios/example.yaml", exampleScenario},
		{"droidscene.schema.json", script.Schema()},
		{".env.example", exampleEnv},
		{".github/workflows/droidscene.yml", workflow.Bytes()},
	} {
		path := filepath.Join(dir, file.name)
		if _, err := os.Lstat(path); err == nil {
			s.printOut("kept     %s, which was already there", path)
			continue
		}
		if err := atomicfile.WriteBytes(path, file.content); err != nil {
			return err
		}
		s.printOut("created  %s", path)
	}
	if err := s.ignoreInGit(filepath.Join(dir, ".gitignore"), ".env", "junit.xml"); err != nil {
		return err
	}
	s.printOut("\nWith no phone:  droidscene simulator -- droidscene run scenarios\n" +
		"With a phone:   copy .env.example to .env and fill it in, then\n" +
		"                droidscene doctor\n" +
		"                droidscene run scenarios")
	return nil
}

// ignoreInGit adds the names that the file at path does not list yet.
func (s *system) ignoreInGit(path string, names ...string) error {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listed := strings.Fields(string(content))
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) || slices.Contains(listed, "/"+name) })
	if len(names) == 0 {
		return nil
	}
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = append(content, '\n')
	}
	if err := atomicfile.WriteBytes(path, append(content, strings.Join(names, "\n")+"\n"...)); err != nil {
		return err
	}
	s.printOut("added    %s to %s", strings.Join(names, " and "), path)
	return nil
}
