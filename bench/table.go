package main

import (
	"fmt"
	"strings"
	"time"
)

// header starts a Markdown table. Rows follow as they are measured.
func header(columns ...any) {
	fmt.Println()
	row(columns...)
	fmt.Println("|" + strings.Repeat("---|", len(columns)))
}

func row(cells ...any) {
	for _, cell := range cells {
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}

const unmeasured = "–"

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
func millis(d time.Duration) string  { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func megabytes(bytes int) string {
	if bytes == 0 {
		return unmeasured
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.1fx", a.Seconds()/b.Seconds()) }
