package droidtest_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/droidtest"
	"droidscene/event"
	"droidscene/sim"
)

func start(t *testing.T, phones ...sim.PhoneOptions) (*sim.Lab, droidtest.Options) {
	t.Parallel()
	lab, err := sim.Start(sim.Options{Phones: phones})
	require.NoError(t, err)
	t.Cleanup(func() { lab.Close() })
	return lab, droidtest.Options{Env: lab.Env(), RunDir: t.TempDir(), Devices: []string{"all"}}
}

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "flow.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func TestEachRowHasAResultAndTheRunAReport(t *testing.T) {
	_, o := start(t, sim.PhoneOptions{})
	o.Env["WORD"] = "hello"
	report, err := droidtest.Play(t.Context(), write(t, `examples: [{status: 0}, {status: 3}]
tasks: [{flow: [{runAdbShell: "echo ${WORD}; exit ${row.status}", name: said}]}]`), o)
	require.NoError(t, err)
	require.Len(t, report.Results, 2)
	assert.Equal(t, []any{event.Passed, "hello\n"}, []any{report.Results[0].Status, report.Results[0].Attempts[0].Values["said"]})
	assert.ErrorContains(t, report.Err(), "flow.yaml:2:17: flow [3] failed: ")
	assert.FileExists(t, report.HTML)
}

func TestAMistakeTouchesNoDevice(t *testing.T) {
	lab, o := start(t, sim.PhoneOptions{})
	for step, want := range map[string]string{"aiTpa: a": "unknown step", "runHost: [date]": "--allow-host"} {
		_, err := droidtest.Play(t.Context(), write(t, "tasks: [{flow: ["+step+"]}]"), o)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, lab.Phone.Facts().Commands)
}

func TestTheExampleWithABackend(t *testing.T) {
	lab, o := start(t, sim.PhoneOptions{})
	orders, backend := make(chan string, 2), http.NewServeMux()
	backend.HandleFunc("GET /code", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"code": "0%dq7c0de"}`, len(r.URL.Query().Get("user")))
	})
	backend.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		orders <- string(body)
		w.WriteHeader(http.StatusCreated)
	})
	server := httptest.NewServer(backend)
	defer server.Close()
	o.Env["BACKEND"] = server.URL

	droidtest.Run(t, "../scenarios/authoring/backend.yaml", o)

	facts := lab.Phone.Facts()
	assert.ElementsMatch(t, []sim.Login{{Email: "ada+trains@example.com", Password: "022q7c0de"}, {Email: "bo@example.com", Password: "014q7c0de"}}, facts.SignIns)
	assert.ElementsMatch(t, []string{"Lisbon", "Oslo"}, facts.Bookings)
	assert.ElementsMatch(t, []string{`{"total":42,"user":"ada+trains@example.com"}`, `{"total":23,"user":"bo@example.com"}`}, []string{<-orders, <-orders})
	assert.Empty(t, facts.Settings, "the device is put back")
	require.NoError(t, filepath.WalkDir(o.RunDir, func(path string, _ fs.DirEntry, err error) error {
		written, _ := os.ReadFile(path)
		assert.NotContains(t, string(written), "q7c0de", path)
		return err
	}))
}
