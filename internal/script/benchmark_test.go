package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The time for a row should not grow with their number.
func BenchmarkExamples(b *testing.B) {
	for _, rows := range []int{10, 5000} {
		o := world(b, texts{"users.csv": "email,price\n" + strings.Repeat("ada@example.com,12.50\n", rows),
			"s.yaml": "examples: users.csv\n" + inTask("- http: http://localhost/code?user=${row.email}\n- {aiNumber: the total, name: total}\n- assert: ${total} == ${row.price} * 2")}, nil)
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				_, err := LoadAll("s.yaml", o)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*rows), "µs/row")
		})
	}
}
