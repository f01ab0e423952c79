// Bench measures the droidscene binary on simulated phones, beside Midscene
// where Node and adb are installed, and prints Markdown tables. Run it from the
// repository's root. "bench screens FOLDER" scores the replay rules on
// screenshots instead. docs/performance.md explains the methods.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"droidscene/sim"
)

type section struct {
	name, title string
	run         func(*bench, context.Context) error
}

var sections = []section{
	{"speed", "Speed", (*bench).speed},
	{"styles", "Other styles of scenario", (*bench).styles},
	{"check", "Checking a file", (*bench).check},
	{"long", "A 500-step scenario", (*bench).long},
	{"screen", "Large screens and photos", (*bench).screen},
	{"cache", "A cache of 5,000 entries", (*bench).cache},
	{"farm", "64 phones", (*bench).farm},
	{"soak", "1,000 scenarios", (*bench).soak},
}

var profiles = map[string]sim.Costs{"usb": sim.USB, "wifi": sim.WiFi, "emulator": sim.Emulator}

// A bench is the settings of one run of the benchmark.
type bench struct {
	binary, peerDir, profile string
	api, rounds              int
	scrcpy, midscene         bool
	dir                      string // scratch space
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) > 1 && os.Args[1] == "screens" {
		if len(os.Args) != 3 {
			return errors.New("usage: go run ./bench screens FOLDER")
		}
		return scoreScreens(os.Stdout, os.Args[2])
	}
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	var b bench
	only := flag.String("only", strings.Join(names, ","), "the sections to run")
	flag.StringVar(&b.binary, "binary", "", "the droidscene to measure (default: build ./cmd/droidscene)")
	flag.StringVar(&b.profile, "profile", "usb", "the phone's costs: usb, wifi or emulator")
	flag.IntVar(&b.api, "api", 34, "the phone's API level, 23 to 36")
	flag.IntVar(&b.rounds, "rounds", 1, "repeat the speed, styles and screen sections, and take the run with the median time")
	flag.BoolVar(&b.scrcpy, "scrcpy", false, "let droidscene use scrcpy-server")
	flag.BoolVar(&b.midscene, "midscene", true, "run Midscene too, if node, npm and adb are installed")
	flag.StringVar(&b.peerDir, "midscene-dir", "", "where Midscene is installed (default: in the user's cache folder)")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	for _, name := range slices.Concat(chosen, flag.Args()) {
		if !slices.Contains(names, name) || flag.NArg() > 0 {
			return fmt.Errorf("choose sections with -only, from %s", strings.Join(names, ", "))
		}
	}
	if _, known := profiles[b.profile]; !known || b.api < 23 || b.api > 36 || b.rounds < 1 {
		return errors.New("-profile, -api or -rounds is out of range; see -help")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if b.dir, err = os.MkdirTemp("", "droidscene-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.build(ctx); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s. Simulated phones: API %d, %s costs.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.api, b.profile)
	var failures []error
	for _, s := range sections {
		if slices.Contains(chosen, s.name) && ctx.Err() == nil {
			fmt.Printf("\n## %s\n", s.title)
			if err := s.run(&b, ctx); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
			}
		}
	}
	return errors.Join(failures...)
}

func (b *bench) build(ctx context.Context) (err error) {
	if b.binary != "" {
		b.binary, err = filepath.Abs(b.binary)
		return err
	}
	b.binary = filepath.Join(b.dir, "droidscene.exe") // Windows needs the suffix, and no other system minds it
	build := exec.CommandContext(ctx, "go", "build", "-o", b.binary, "droidscene/cmd/droidscene")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building droidscene: %w\n%s", err, out)
	}
	return nil
}
