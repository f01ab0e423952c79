package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

// An example is a YAML block whose first line names its file.
var manualExample = regexp.MustCompile("(?s)```yaml\n# (\\S+)\n(.*?)```")

func TestTheWalkthroughAndTheRecipesPass(t *testing.T) {
	t.Parallel()
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"code": "482913"}`)
	}))
	t.Cleanup(backend.Close)
	for commands, check := range map[string]func(*testing.T, sim.Facts){
		"scenarios/book.yaml":          func(t *testing.T, f sim.Facts) { assert.Equal(t, []string{"Lisbon"}, f.Bookings) },
		"signed-in --setup setup.yaml": func(t *testing.T, f sim.Facts) { assert.Equal(t, sim.Profile, f.Screen) },
		"recipes/code.yaml":            func(t *testing.T, f sim.Facts) { assert.Contains(t, strings.Join(f.Commands, " "), "482913") },
		"recipes/link.yaml":            func(t *testing.T, f sim.Facts) { assert.Equal(t, sim.Trains, f.Screen) },
		"landscape.yaml":               func(t *testing.T, f sim.Facts) { assert.Equal(t, sim.Home, f.Screen) },
		"recipes/permissions.yaml":     func(t *testing.T, f sim.Facts) { assert.Len(t, f.Grants, 2) },
		"recipes/flaky.yaml":           func(t *testing.T, f sim.Facts) { assert.Equal(t, sim.Trains, f.Screen) },

		"import maestro maestro -o imported; imported": func(t *testing.T, f sim.Facts) { assert.Equal(t, sim.Home, f.Screen) },
	} {
		t.Run(commands, func(t *testing.T) {
			w := newWorkspace(t, sim.PhoneOptions{Quirks: sim.Quirks{Offer: strings.Contains(commands, "flaky")}})
			w.write(".env", "PASSWORD=open-sesame\nBACKEND="+backend.URL)
			w.write("landscape.yaml", "include: flows/railhop.yaml\ndevice: {orientation: landscape}\ntasks: [{name: sign in, flow: [runFlow: sign in]}]")
			for _, page := range []string{"getting-started.md", "recipes.md"} {
				text, err := os.ReadFile("../../docs/" + page)
				require.NoError(t, err)
				for _, example := range manualExample.FindAllStringSubmatch(string(text), -1) {
					require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, example[1])), 0o777))
					w.write(example[1], example[2])
				}
			}
			for command := range strings.SplitSeq(commands, ";") {
				out, err := w.command(strings.Fields(command)...).CombinedOutput()
				require.NoError(t, err, "%s", out)
			}
			check(t, w.Phone.Facts())
		})
	}
}
