package adb

import (
	"errors"
	"fmt"
	"strings"

	"droidscene/internal/clip"
)

var (
	// ErrUnreachable means that the device or its server is gone, hung or
	// unusable. It says nothing about the app under test.
	ErrUnreachable = errors.New("the device is out of reach")
	// ErrMaybeDelivered means that the link dropped during an action and is
	// back, and that nothing tells whether the action happened.
	ErrMaybeDelivered = errors.New("the link to the device dropped during the action, which may or may not have happened")
	// ErrBlack means that nothing on the screen can be seen.
	ErrBlack = errors.New("the screen is black")
	// ErrSecure is the ErrBlack of a window that forbids captures.
	ErrSecure = fmt.Errorf("%w to adb: it shows a secure window (FLAG_SECURE), such as a password or payment page", ErrBlack)
	// ErrNoCrashLog means that a crash would go unnoticed.
	ErrNoCrashLog = errors.New("cannot watch for crashes")

	errClosed       = errors.New("the device has been closed")
	errInjectDenied = unreachable("the device does not let adb touch the screen (INJECT_EVENTS): " + allowSecuritySettings)
)

// allowSecuritySettings is the cure for the refusals of Xiaomi and similar phones.
const allowSecuritySettings = `in Developer options switch on "USB debugging (Security settings)", then restart it`

// An unreachableError is an ErrUnreachable in its own words.
type unreachableError struct{ error }

func (e unreachableError) Is(target error) bool { return target == ErrUnreachable }
func (e unreachableError) Unwrap() error        { return e.error }

func unreachable(format string, args ...any) error {
	return unreachableError{fmt.Errorf(format, args...)}
}

// A dropError is a broken link, which may be back in a moment.
type dropError struct{ error }

func (e dropError) Is(target error) bool { return target == ErrUnreachable }
func (e dropError) Unwrap() error        { return e.error }

func dropped(err error) bool {
	_, is := errors.AsType[dropError](err)
	return is
}

// A refusal is the message of the server's FAIL reply.
type refusal string

func (r refusal) Error() string { return "adb: " + excerpt(string(r)) }

// excerpt puts the start of a tool's output on one line, without its stack trace.
func excerpt(output string) string {
	const longest = 400
	output, _, _ = strings.Cut(output, "\tat ")
	return clip.Bytes(strings.Join(strings.Fields(output), " "), longest)
}
