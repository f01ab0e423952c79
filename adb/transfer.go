package adb

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"droidscene/internal/clock"
)

const (
	connectTimeout = 5 * time.Second
	syncChunk      = 64 << 10
	maxRemotePath  = 1000
)

// Connect has the server connect to a device on the network, and waits briefly until it is usable.
func (s *Server) Connect(ctx context.Context, hostport string) error {
	answer, err := s.query(ctx, "host:connect:"+hostport)
	if err != nil {
		return err
	}
	// A failure comes as an ordinary answer. A device that has yet to trust us is listed all the same.
	if !strings.Contains(answer, "connected to") && !strings.Contains(answer, "authenticate") {
		return unreachable("cannot connect to %s: %s; check the address, and that debugging over the network is on", hostport, excerpt(answer))
	}
	var unusable error
	_, err = clock.Poll(ctx, connectTimeout, retryPause, func() (bool, error) {
		list, err := s.Devices(ctx)
		_, unusable = Choose(list, hostport)
		return unusable == nil, err
	})
	if err != nil {
		return err
	}
	return unusable
}

// Push copies a file, or all that is in a folder, to the device. A remote path
// that is a folder, or ends in a slash, gets the local name added.
func (d *Device) Push(ctx context.Context, local, remote string) error {
	local, err := filepath.EvalSymlinks(local)
	if err != nil {
		return err
	}
	if !path.IsAbs(remote) {
		return fmt.Errorf("cannot push to %q: give a full path, such as /sdcard/Download/", remote)
	}
	probe, err := d.ask(ctx, "[ -d "+Quote(remote)+" ]")
	if err != nil {
		return err
	}
	if probe.Exit == 0 || strings.HasSuffix(remote, "/") {
		remote = path.Join(remote, filepath.Base(local))
	}
	return filepath.WalkDir(local, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return d.pushFile(ctx, file, path.Join(remote, filepath.ToSlash(strings.TrimPrefix(file, local))))
	})
}

func (d *Device) pushFile(ctx context.Context, local, remote string) error {
	info, err := os.Stat(local)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("cannot push %s: it is not a file", local)
	case len(remote) > maxRemotePath:
		return fmt.Errorf("cannot push %s: the path on the device is over %d bytes long", local, maxRemotePath)
	}
	return d.retry(ctx, func() error {
		file, err := os.Open(local)
		if err != nil {
			return err
		}
		defer file.Close()
		return d.service(ctx, "sync:", untimed, func(c *conn) error { return sendFile(c, file, info, remote) })
	})
}

func sendFile(c io.ReadWriter, file io.Reader, info fs.FileInfo, remote string) error {
	frame := make([]byte, 8+syncChunk)
	send := func(id string, word uint32, length int) error {
		copy(frame, id)
		binary.LittleEndian.PutUint32(frame[4:], word)
		_, err := c.Write(frame[:8+length])
		return err
	}
	const regularFile = 0o100000
	n := copy(frame[8:], fmt.Sprintf("%s,%d", remote, regularFile|info.Mode().Perm()|0o444))
	err := send("SEND", uint32(n), n)
	for err == nil {
		var readErr error
		if n, readErr = file.Read(frame[8:]); n > 0 {
			err = send("DATA", uint32(n), n)
		} else if errors.Is(readErr, io.EOF) {
			_ = send("DONE", uint32(info.ModTime().Unix()), 0)
			break
		} else if readErr != nil {
			return readErr
		}
	}
	// A device that refuses may hang up while we write. Its reply, or the lack of one, tells why.
	if err := readFull(c, frame[:8]); err != nil || string(frame[:4]) == "OKAY" {
		return err
	}
	reason := frame[8:][:min(binary.LittleEndian.Uint32(frame[4:]), syncChunk)]
	if err := readFull(c, reason); err != nil {
		return err
	}
	return fmt.Errorf("cannot write %s on the device: %s", remote, excerpt(string(reason)))
}
