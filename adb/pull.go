package adb

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"path"
	"strings"
)

// maxPull keeps an endless file, such as /dev/zero, from filling the disk.
const maxPull = 1 << 30

// Pull copies a file of the device to w. After a brief drop it goes on where it was.
func (d *Device) Pull(ctx context.Context, remote string, w io.Writer) error {
	if !path.IsAbs(remote) || len(remote) > maxRemotePath || strings.Contains(remote, "\x00") {
		return fmt.Errorf("cannot pull %.100q: give a full path of at most %d bytes, such as /sdcard/Download/report.pdf", remote, maxRemotePath)
	}
	var written int
	return d.retry(ctx, func() error {
		return d.service(ctx, "sync:", untimed, func(c *conn) error { return receiveFile(c, remote, w, &written) })
	})
}

// receiveFile leaves out the bytes that an earlier try has written.
func receiveFile(c io.ReadWriter, remote string, w io.Writer, written *int) error {
	// If this fails, the lack of an answer tells why.
	_, _ = c.Write(append(binary.LittleEndian.AppendUint32([]byte("RECV"), uint32(len(remote))), remote...))
	frame := make([]byte, 8+syncChunk)
	for received := 0; ; {
		if err := readFull(c, frame[:8]); err != nil {
			return err
		}
		id, length := string(frame[:4]), binary.LittleEndian.Uint32(frame[4:])
		if id == "DONE" {
			return nil
		} else if id != "DATA" && id != "FAIL" || length > syncChunk {
			return fmt.Errorf("cannot pull %s: the device sent %q, which is not of adb's protocol", remote, frame[:8])
		}
		data := frame[8:][:length]
		if err := readFull(c, data); err != nil {
			return err
		}
		if id == "FAIL" {
			return pullFailure(remote, string(data))
		}
		if received += len(data); received > maxPull {
			return fmt.Errorf("cannot pull %s: it is over %d MB", remote, maxPull>>20)
		}
		if received > *written {
			if _, err := w.Write(data[len(data)-(received-*written):]); err != nil {
				return fmt.Errorf("cannot keep %s: %s", remote, err.Error()) // not wrapped, or a broken pipe would count as the device's
			}
			*written = received
		}
	}
}

func pullFailure(remote, reason string) error {
	var cure string
	if strings.Contains(reason, "Permission denied") {
		cure = `; copy a debug build's private file out first, with runAdbShell: run-as PACKAGE cat FILE >/data/local/tmp/NAME`
	}
	return fmt.Errorf("cannot pull %s: %s%s", remote, excerpt(reason), cure)
}
