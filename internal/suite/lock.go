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
	"strings"
	"time"

	"github.com/gofrs/flock"

	"droidscene/internal/clock"
)

// pollEvery is how often a lock that another process holds is tried again.
const pollEvery = 100 * time.Millisecond

// Lock waits until no other droidscene process uses the device, and keeps them
// from it until unlock is called. If it has to wait, it tells notice once.
func Lock(ctx context.Context, server, serial string, notice func(string)) (unlock func(), err error) {
	for first := true; ; first = false {
		if unlock, err := tryLock("", server, serial); unlock != nil || err != nil {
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

// tryLock returns neither a function nor an error if the device is taken.
// The system drops the lock when a process dies, so none is ever stale.
func tryLock(dir, server, serial string) (unlock func(), err error) {
	dir = cmp.Or(dir, sharedLockDir())
	if os.Mkdir(dir, 0o777) == nil {
		// Other users lock here too. If this fails, theirs is the error to report.
		_ = os.Chmod(dir, 0o777|fs.ModeSticky)
	}
	path := filepath.Join(dir, fmt.Sprintf("%.12x.lock", sha256.Sum256([]byte(identity(server, serial)))))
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
	return func() { _ = lock.Close() }, nil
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
