package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"droidscene/sim"
)

// A trial is a lab and a working folder, in which each run finds the cache of those before it.
type trial struct {
	*sim.Lab
	dir string
	env []string
}

// An outcome is what one run of a program cost.
type outcome struct {
	wall, cpu time.Duration
	calls     int
	peak      int // resident bytes; 0 where that cannot be read
	readings  []reading
}

// trial starts a lab, writes files by name into a fresh folder, and hands both to do.
func (b *bench) trial(o sim.Options, files map[string]string, do func(*trial) error) error {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	lab, err := sim.Start(o)
	if err != nil {
		return err
	}
	defer lab.Close()

	// The user's own devices and models must play no part.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc([]string{"MIDSCENE_", "DROIDSCENE_", "OPENAI_", "ANDROID_SERIAL", "SCRCPY_", "GITHUB_"},
			func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	for name, value := range lab.Env() {
		env = append(env, name+"="+value)
	}
	if !b.scrcpy {
		for _, phone := range lab.Phones { // it may be installed here all the same
			phone.FailNth("app_process", 0, sim.Fault{Stderr: "Aborted", Exit: 134})
		}
	} else {
		server := filepath.Join(dir, "scrcpy-server")
		if err := os.WriteFile(server, sim.ScrcpyServer("4.1"), 0o600); err != nil {
			return err
		}
		env = append(env, "SCRCPY_SERVER_PATH="+server)
	}
	return do(&trial{lab, dir, env})
}

// phones describes n alike phones.
func (b *bench) phones(n int, o sim.PhoneOptions) []sim.PhoneOptions {
	o.API = b.api
	return slices.Repeat([]sim.PhoneOptions{o}, n)
}

func (t *trial) bookings() (n int) {
	for _, phone := range t.Phones {
		n += len(phone.Facts().Bookings)
	}
	return n
}

// run resets the lab and runs a program, which must succeed and make so many bookings.
func (t *trial) run(ctx context.Context, bookings int, command ...string) (outcome, error) {
	t.Model.Reset()
	for _, phone := range t.Phones {
		phone.Reset()
	}
	var output childOutput
	child := exec.CommandContext(ctx, command[0], command[1:]...)
	child.Dir, child.Env, child.Stdout, child.Stderr = t.dir, t.env, &output, &output
	began := time.Now()
	if err := child.Start(); err != nil {
		return outcome{}, err
	}
	stop := watch(child.Process.Pid, func() reading {
		return reading{at: time.Since(began), bookings: t.bookings(), goroutines: int(output.goroutines.Load())}
	})
	err := child.Wait()
	o := outcome{wall: time.Since(began), cpu: child.ProcessState.UserTime() + child.ProcessState.SystemTime(), calls: t.Model.Calls()}
	o.readings, o.peak = stop()
	if err == nil {
		err = t.verify(bookings)
	}
	if err != nil {
		return o, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output.tail())
	}
	return o, nil
}

// verify asks the phones what happened: a fast run that did the wrong thing is no result.
func (t *trial) verify(bookings int) error {
	var wrong []error
	if made := t.bookings(); made != bookings {
		wrong = append(wrong, fmt.Errorf("%d bookings were made, not %d", made, bookings))
	}
	for _, phone := range t.Phones {
		facts := phone.Facts()
		if len(facts.Missed) > 0 || slices.ContainsFunc(facts.Bookings, func(city string) bool { return city != destination }) {
			wrong = append(wrong, fmt.Errorf("%s booked %v, and taps missed at %v", phone.Serial(), facts.Bookings, facts.Missed))
		}
		if len(facts.Unknown) > 0 {
			wrong = append(wrong, fmt.Errorf("%s does not simulate %q", phone.Serial(), facts.Unknown))
		}
	}
	return errors.Join(wrong...)
}

// runNames are the runs that share a cache. An assertion is replayed from the third on.
var runNames = [...]string{"first", "second", "third"}
