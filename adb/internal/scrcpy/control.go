// Package scrcpy speaks the control protocol of scrcpy-server 3.0.1 and later.
package scrcpy

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxText is the most bytes in one Text message.
	MaxText = 300
	// MaxClipboard is the most bytes that the clipboard takes.
	MaxClipboard = 262130
)

// A Motion is what a finger or key does.
type Motion byte

// The motions, by their numbers in the protocol.
const (
	Down Motion = iota
	Up
	Move
)

var big = binary.BigEndian

// Supported reports whether a server of this version takes touches without sending video.
func Supported(version string) bool {
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return slices.Compare(parts, []int{3, 0, 1}) >= 0
}

// Touch moves one finger. Without video the server ignores the screen size in the message.
func Touch(finger int, motion Motion, at image.Point) []byte {
	pressure := uint16(0xffff)
	if motion == Up {
		pressure = 0
	}
	b := big.AppendUint64([]byte{2, byte(motion)}, uint64(finger))
	b = big.AppendUint32(big.AppendUint32(b, uint32(at.X)), uint32(at.Y))
	b = big.AppendUint16(append(b, 0, 0, 0, 0), pressure)
	return append(b, make([]byte, 8)...)
}

// metaStates gives the flags, general and sided, that each modifier key sets while held.
var metaStates = map[int]uint32{57: 0x12, 58: 0x22, 59: 0x41, 60: 0x81, 113: 0x3000, 114: 0x5000, 117: 0x30000, 118: 0x50000}

// Chord presses the keys in order and releases them in reverse.
func Chord(codes ...int) []byte {
	var b []byte
	var meta uint32
	key := func(motion Motion, code int) {
		b = big.AppendUint32(append(b, 0, byte(motion)), uint32(code))
		b = big.AppendUint32(append(b, 0, 0, 0, 0), meta)
	}
	for _, code := range codes {
		meta |= metaStates[code]
		key(Down, code)
	}
	for _, code := range slices.Backward(codes) {
		meta &^= metaStates[code]
		key(Up, code)
	}
	return b
}

// Text types ASCII text as keys.
func Text(text string) []byte {
	var b []byte
	for piece := range slices.Chunk([]byte(text), MaxText) {
		b = append(big.AppendUint32(append(b, 1), uint32(len(piece))), piece...)
	}
	return b
}

// GetClipboard asks for the clipboard. An empty one gets no reply.
func GetClipboard() []byte { return []byte{8, 0} }

// SetClipboard fills the clipboard, and is acknowledged with sequence, which must not be 0.
func SetClipboard(sequence uint64, text string) []byte {
	b := append(big.AppendUint64([]byte{9}, sequence), 0)
	return append(big.AppendUint32(b, uint32(len(text))), text...)
}

// A Reply is the clipboard's text or, if Sequence is not 0, an acknowledgement.
type Reply struct {
	Clipboard string
	Sequence  uint64
}

// ReadGreeting reads what the server sends first: a zero and the device's name.
func ReadGreeting(r io.Reader) error {
	_, err := io.ReadFull(r, make([]byte, 65))
	return err
}

// ReadReply reads the server's next message.
func ReadReply(r io.Reader) (Reply, error) {
	var kind byte
	if err := binary.Read(r, big, &kind); err != nil {
		return Reply{}, err
	}
	var reply Reply
	if kind == 1 {
		err := binary.Read(r, big, &reply.Sequence)
		return reply, err
	}
	var length uint32
	if err := binary.Read(r, big, &length); err != nil {
		return reply, err
	}
	if kind != 0 || length > 1<<18 {
		return reply, fmt.Errorf("scrcpy-server sent an unknown message of kind %d and length %d", kind, length)
	}
	text := make([]byte, length)
	_, err := io.ReadFull(r, text)
	return Reply{Clipboard: string(text)}, err
}
