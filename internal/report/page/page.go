// Package page writes the HTML report: the viewer, then a run's events, then
// its frames. The viewer draws as soon as the events are there, and decodes a
// frame only when it comes into view.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

//go:embed viewer/*.js viewer/*.css
var viewer embed.FS

// mostEmbedded is how many bytes of frames one file holds; browsers give up at a few times this.
const mostEmbedded = 150 << 20

// Write writes the report of the given jobs to path. With external, frames are files beside it.
func Write(path string, run record.Record, jobs []event.Job, external bool) error {
	return write(path, run, jobs, external, mostEmbedded)
}

func write(path string, run record.Record, jobs []event.Job, external bool, room int) error {
	style := bundle("theme.css", "overview.css", "scenario.css")
	script := bundle("dom.js", "words.js", "model.js", "frames.js", "failure.js", "trends.js", "overview.js", "step.js", "scenario.js", "main.js")
	policy := fmt.Sprintf("default-src 'none'; img-src data: 'self' file:; style-src %s; script-src %s; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", digest(style), digest(script))
	return atomicfile.Write(path, func(w io.Writer) error {
		fmt.Fprintf(w, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>droidscene report</title>
<link rel="icon" href="data:,">
<style>%s</style>
<body>
<noscript>This report needs JavaScript. If a CI server forbids that, download the file and open it.</noscript>
<div id="app"></div>
<script id="events" type="application/json">`, policy, style)
		frames, err := writeEvents(w, run, jobs)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "</script>\n<script>%s</script>\n<div id=\"frames\" hidden>\n", script)
		for _, id := range frames {
			source, err := frameSource(run.FramePath(id), filepath.Dir(path), external, &room)
			if os.IsNotExist(err) {
				continue // the viewer says so in its place
			} else if err != nil {
				return err
			}
			fmt.Fprintf(w, "<data id=\"frame-%s\" value=\"%s\"></data>\n", html.EscapeString(id), source)
		}
		_, err = io.WriteString(w, "</div>\n")
		return err
	})
}

// frameSource is the address of a picture: the picture itself while there is room, else a file.
func frameSource(file, dir string, external bool, room *int) (string, error) {
	picture, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	if external {
		file = filepath.Join(dir, "frames", filepath.Base(file))
		if _, missing := os.Stat(file); missing != nil {
			err = atomicfile.WriteBytes(file, picture)
		}
	} else if *room -= len(picture); *room >= 0 {
		return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(picture), nil
	}
	return html.EscapeString((&url.URL{Path: text.Link(dir, file)}).String()), err
}

func bundle(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		data, err := viewer.ReadFile("viewer/" + name)
		if err != nil {
			panic(err) // the names are constants
		}
		all.Write(data)
	}
	// A browser hashes the text after turning CRLF into LF.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
