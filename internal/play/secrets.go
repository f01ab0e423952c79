package play

import (
	"cmp"

	"droidscene/internal/script"
	"droidscene/internal/secret"
)

// Redacting returns the stage's Redactor, or a new one, once it knows the secrets of
// these scenarios. A run tells it of all before the first starts, since a device's log outlasts a scenario.
func (s Stage) Redacting(scenarios ...*script.Scenario) *secret.Redactor {
	r := cmp.Or(s.Redactor, secret.NewRedactor())
	for _, sc := range scenarios {
		if sc != nil {
			r.AddAll(sc.Secrets)
			r.Add("device PIN", cmp.Or(sc.Device.PIN, s.Device.PIN))
		}
	}
	return r
}
