package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

func TestOnePhoneUnderTwoSerialsNeedsNoChoice(t *testing.T) {
	w := newWorkspace(t, sim.PhoneOptions{})
	w.Server.AddAlias(w.Phone, "192.0.2.7:5555")
	out, err := w.command("tap", "the Railhop icon").CombinedOutput()
	require.NoError(t, err, string(out))
	assert.Equal(t, []string{sim.App}, w.Phone.Facts().Launches)
}
