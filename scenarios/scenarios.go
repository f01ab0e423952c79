// Package scenarios holds example scenarios. The demo's is embedded, so that it runs from any folder.
package scenarios

import _ "embed"

// Demo is demo.yaml, which books train tickets on the simulated phone.
//
//go:embed demo.yaml
var Demo []byte
