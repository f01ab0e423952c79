package action

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// PulledName is the name under which a pullFile step keeps its file.
func PulledName(c Call) (string, error) {
	name := path.Clean(strings.ReplaceAll(cmp.Or(c.Text("to"), path.Base(c.Text("from"))), `\`, "/"))
	if strings.HasSuffix(c.Text("to"), "/") {
		name = path.Join(name, path.Base(c.Text("from")))
	}
	if !fs.ValidPath(name) || name == "." {
		return "", fmt.Errorf(`"to" must be a name within the run's output folder, such as receipts/first.pdf, not %.60q`, name)
	}
	return name, nil
}

func checkPull(c Call) error {
	_, err := PulledName(c)
	return err
}
