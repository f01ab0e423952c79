// Release builds droidscene's archives and their checksums. From the root of the checkout:
//
//	go run ./internal/release v1.2.3
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const everyTarget = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

var versionShape = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func main() {
	out := flag.String("o", "dist", "the `folder` for the archives")
	targets := flag.String("targets", everyTarget, "the platforms to build for, as a `list` of OS/ARCH")
	flag.Parse()
	if flag.NArg() != 1 || !versionShape.MatchString(flag.Arg(0)) {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/release [flags] VERSION, with a version such as v1.2.3 or v1.2.3-rc.1")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := release(flag.Arg(0), *out, strings.Split(*targets, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, targets []string) error {
	// The commit's time, not the clock's, makes the archives reproducible.
	committed, err := output(nil, "git", "log", "-1", "--format=%cI")
	if err != nil {
		return err
	}
	modified, err := time.Parse(time.RFC3339, committed)
	if err != nil {
		return err
	}
	manual, err := manual()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		files, err := program(version, system, arch)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		folder := fmt.Sprintf("droidscene_%s_%s_%s", version, system, arch)
		name, pack := folder+".tar.gz", packTar
		if system == "windows" {
			name, pack = folder+".zip", packZip
		}
		archive, err := pack(folder, append(files, manual...), modified.UTC())
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

// program builds the binary, and gathers the licences of what it links.
func program(version, system, arch string) ([]file, error) {
	scratch, err := os.MkdirTemp("", "droidscene-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	name := "droidscene"
	if system == "windows" {
		name += ".exe"
	}
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	if _, err := output(env, "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w -X droidscene/internal/cli.release="+version,
		"-o", filepath.Join(scratch, name), "./cmd/droidscene"); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(filepath.Join(scratch, name))
	if err != nil {
		return nil, err
	}
	notices, err := licences(env)
	return []file{{name, 0o755, binary}, {"THIRD_PARTY_LICENSES.txt", 0o644, notices}}, err
}

func output(env []string, name string, args ...string) (string, error) {
	command := exec.Command(name, args...)
	command.Env = append(os.Environ(), env...)
	text, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %s", name, args[0], exit.Stderr)
	}
	return strings.TrimSpace(string(text)), err
}
