package suite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"droidscene/adb"
	"droidscene/internal/clock"
)

// pollEvery is how often a lock that another process holds is tried again.
const pollEvery = 100 * time.Millisecond

// Lock waits until no other droidscene process uses the phone under any serial, and keeps them
// from it until unlock is called. If it has to wait, it tells notice once.
func Lock(ctx context.Context, server *adb.Server, serial string, notice func(string)) (unlock func(), err error) {
	names, err := lockNamesOf(ctx, server, serial)
	if err != nil {
		return nil, err
	}
	return awaitLock(ctx, serial, names, notice)
}

func awaitLock(ctx context.Context, serial string, names []string, notice func(string)) (unlock func(), err error) {
	for first := true; ; first = false {
		if unlock, err := tryLock("", serial, names); unlock != nil || err != nil {
			return unlock, err
		}
		if first && notice != nil {
			notice(inUse(serial))
		}
		if err := clock.Sleep(ctx, pollEvery); err != nil {
			return nil, err
		}
	}
}

func inUse(device string) string {
	return device + " is in use by another droidscene run; waiting for it"
}

// tryLock takes all of a device's names or none. It returns neither a function nor an error if one is taken.
func tryLock(dir, serial string, names []string) (unlock func(), err error) {
	var held []*flock.Flock
	unlock = func() {
		for _, lock := range held {
			_ = lock.Close()
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		lock, err := lockFile(dir, serial, name)
		if lock == nil {
			unlock()
			return nil, err
		}
		held = append(held, lock)
	}
	return unlock, nil
}

// lockFile returns nil if the name is taken. The system drops the lock when a process dies, so none is ever stale.
func lockFile(dir, serial, name string) (*flock.Flock, error) {
	dir = cmp.Or(dir, sharedLockDir())
	if os.Mkdir(dir, 0o777) == nil {
		// Other users lock here too. If this fails, theirs is the error to report.
		_ = os.Chmod(dir, 0o777|fs.ModeSticky)
	}
	path := filepath.Join(dir, fmt.Sprintf("%.12x.lock", sha256.Sum256([]byte(name))))
	// Linux refuses O_CREATE on another user's file in a shared folder, so creating is a step apart.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_ = errors.Join(file.Chmod(0o644), file.Close()) // as above, for a strict umask
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s against other runs: %w; %s must be writable", serial, err, dir)
	} else if !locked {
		return nil, nil
	}
	return lock, nil
}

// sharedLockDir ignores TMPDIR, which CI systems set for each job.
func sharedLockDir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.TempDir(), "droidscene-locks")
	}
	return "/tmp/droidscene-locks"
}

// wirelessName is what wireless debugging calls a phone that may be on a cable too.
var wirelessName = regexp.MustCompile(`^adb-(.+)-\w{6}\._adb-tls-connect\._tcp\.?$`)

// identity is the same for two names of one device, as far as names can tell.
func identity(server, serial string) string {
	if match := wirelessName.FindStringSubmatch(serial); match != nil {
		serial = match[1]
	}
	serial = canonicalAddress(serial)
	if host, _, err := net.SplitHostPort(serial); err == nil && host != loopback {
		return serial // the same device, whichever server connects to it
	}
	return canonicalAddress(server) + " " + serial
}

const loopback = "127.0.0.1"

// canonicalAddress gives one spelling to the names of this computer.
func canonicalAddress(hostport string) string {
	host, port, err := net.SplitHostPort(hostport)
	if err != nil {
		return hostport
	}
	if host = strings.ToLower(host); host == "" || host == "localhost" || host == "::1" {
		host = loopback
	}
	return net.JoinHostPort(host, port)
}
