package cli

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"droidscene/sim"
)

// TestScripts runs testdata/*.txtar. Each starts with one simulated phone and a model, and has these commands:
//
//	status N ARGS...        run droidscene, and want exit status N
//	lab JSON                replace the lab by one with these sim.Options
//	fact PHONE NAME VALUE   want one of a phone's sim.Facts, counting phones from 1, to print as VALUE
//	calls N                 want this many model calls since the last "calls"; N+ is at least N
//	nowhere TEXT            want TEXT in no file, no output so far and no request to the model
//	serve-scrcpy            let "doctor --fix" download from a local server
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			state := &scriptState{}
			env.Values[stateKey{}] = state
			env.Defer(func() { state.lab.Close() })
			return state.startLab(sim.Options{}, env.WorkDir, env.Setenv)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": verb((*scriptState).status), "lab": verb((*scriptState).replaceLab), "fact": verb((*scriptState).fact),
			"calls": verb((*scriptState).calls), "nowhere": verb((*scriptState).nowhere), "serve-scrcpy": verb((*scriptState).serveScrcpy),
		},
	})
}

type stateKey struct{}

type scriptState struct {
	lab     *sim.Lab
	printed strings.Builder
	counted int
}

func verb(do func(*scriptState, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		do(ts.Value(stateKey{}).(*scriptState), ts, args)
	}
}

func (s *scriptState) startLab(o sim.Options, work string, setenv func(name, value string)) (err error) {
	if s.lab, err = sim.Start(o); err != nil {
		return err
	}
	s.counted = 0
	for name, value := range isolated(s.lab, work) {
		setenv(name, value)
	}
	setenv("ADB", s.lab.Server.Addr())
	return nil
}

func (s *scriptState) replaceLab(ts *testscript.TestScript, args []string) {
	var o sim.Options
	ts.Check(json.Unmarshal([]byte(args[0]), &o))
	ts.Check(s.lab.Close())
	ts.Check(s.startLab(o, ts.Getenv("WORK"), ts.Setenv))
}

func (s *scriptState) status(ts *testscript.TestScript, args []string) {
	got, err := 0, ts.Exec("droidscene", args[1:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	s.printed.WriteString(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func (s *scriptState) fact(ts *testscript.TestScript, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	if got := fmt.Sprint(reflect.ValueOf(s.lab.Phones[n-1].Facts()).FieldByName(args[1])); got != args[2] {
		ts.Fatalf("%s is %s, want %s", args[1], got, args[2])
	}
}

func (s *scriptState) calls(ts *testscript.TestScript, args []string) {
	got := s.lab.Model.Calls() - s.counted
	s.counted += got
	if least, isFloor := strings.CutSuffix(args[0], "+"); isFloor {
		if n, _ := strconv.Atoi(least); got >= n {
			return
		}
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d model calls, want %s", got, args[0])
	}
}

func (s *scriptState) nowhere(ts *testscript.TestScript, args []string) {
	search := func(where string, text []byte) {
		if bytes.Contains(text, []byte(args[0])) {
			ts.Fatalf("%q is in %s", args[0], where)
		}
	}
	search("the terminal's lines", []byte(s.printed.String()))
	for _, request := range s.lab.Model.Requests() {
		search("a request to the model", request.Body)
	}
	ts.Check(filepath.WalkDir(ts.Getenv("WORK"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		search(path, text)
		return err
	}))
}

func (s *scriptState) serveScrcpy(ts *testscript.TestScript, _ []string) {
	file := sim.ScrcpyServer("4.1")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(file) }))
	ts.Defer(server.Close)
	ts.Setenv("TEST_SCRCPY_URL", server.URL+"/scrcpy-server-v4.1")
	ts.Setenv("TEST_SCRCPY_SHA256", fmt.Sprintf("%x", sha256.Sum256(file)))
}
