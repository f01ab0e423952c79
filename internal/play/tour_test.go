package play

import (
	"droidscene/sim"
	"github.com/stretchr/testify/assert"
	"testing"
)

func TestExampleTour(t *testing.T) {
	th := open(t, sim.PhoneOptions{Quirks: sim.Quirks{Offer: true}})
	passed(t, th.example("tour.yaml"))
	assert.Equal(t, []string{"Oslo", "Lisbon", "Porto"}, th.Phone.Facts().Bookings)
}
