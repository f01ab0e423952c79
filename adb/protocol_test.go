package adb

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb/internal/dump"
)

func TestParseListings(t *testing.T) {
	assert.Equal(t, []Listing{
		{"a1", "device", "Pixel 7a"},
		{"adb-b2 (2)._adb-tls-connect._tcp", "device", "X"},
		{"my device", "offline", ""},
		{"my host phone", "device", ""},
		{"c3", "no permissions", ""},
		{"d4", "unauthorized", ""},
	}, parseListings("* daemon started successfully\r\n"+
		"a1                     device 3-1 product:p model:Pixel_7a device:lynx transport_id:2\r\n"+
		"adb-b2 (2)._adb-tls-connect._tcp device product:p model:X device:d\n"+
		"my device\toffline\nmy host phone  device\n"+
		"c3\tno permissions (user is not in the plugdev group); see [device.html] usb:1-4\n"+
		"d4 unauthorized usb:1-2 transport_id:9\n"))
}

// FuzzProcess checks both framings: all of the output comes through, and a stream cut anywhere is a drop.
func FuzzProcess(f *testing.F) {
	f.Add([]byte("plain"), byte(0), uint16(3))
	f.Add([]byte("~~exit1~"), byte(255), uint16(12))
	f.Add(bytes.Repeat([]byte("~e"), 40), byte(1), uint16(85))
	f.Fuzz(func(t *testing.T, stdout []byte, status byte, cut uint16) {
		var packets []byte
		for piece := range slices.Chunk(stdout, 7) {
			packets = append(binary.LittleEndian.AppendUint32(append(packets, 1), uint32(len(piece))), piece...)
		}
		trailer := []byte{'0' + status/100, '0' + status/10%10, '0' + status%10, '\n'}
		for v2, wire := range map[bool][]byte{true: append(packets, 3, 1, 0, 0, 0, status), false: slices.Concat(stdout, []byte(trailerStart), trailer)} {
			p := &process{in: bufio.NewReaderSize(iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(wire))), 16), v2: v2}
			got, err := io.ReadAll(p)
			require.NoError(t, err)
			require.Equal(t, string(stdout), string(got))
			require.EqualValues(t, status, p.exit)

			if !bytes.Contains(stdout, []byte(trailerStart+"0")) && !bytes.Contains(stdout, []byte("\n")) {
				_, err = io.ReadAll(&process{in: bufio.NewReader(bytes.NewReader(wire[:int(cut)%len(wire)])), v2: v2})
				require.True(t, dropped(err), err)
			}
		}
	})
}

func TestTheLitDisplayIsUsedWhenTheDefaultIsDark(t *testing.T) {
	d := &Device{props: Props{API: 34}, options: Options{}.withDefaults()}
	require.NoError(t, d.useDisplay([]dump.Viewport{{Display: 0, Panel: "10", Dark: true}, {Display: 7}, {Display: 2, Panel: "20"}}, true))
	assert.Equal(t, "input -d 2", d.input())
	assert.Equal(t, "screencap -d 20", Raw.command(d.currentDisplay().panel))
}
