package sim

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"image"
	"image/png"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestToolsFollowTheRelease(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		phone         PhoneOptions
		command, says string
		exit          int
	}{
		{PhoneOptions{API: 29}, "input motionevent DOWN 1 1", "Error: Unknown command", 0},
		{PhoneOptions{API: 30}, "input tap 1", "Error: Invalid arguments", 0},
		{PhoneOptions{}, "input fly", "Unknown command: fly", 0},
		{PhoneOptions{}, "input text é", "NullPointerException", 255},
		{PhoneOptions{DenyInput: true}, "input tap 1 1", "INJECT_EVENTS", 255},
		{PhoneOptions{Boot: InputMissing}, "getprop sys.boot_completed; input tap 1 1", "1\ncmd: Can't find service: input", 20},
		{PhoneOptions{Boot: Booting}, "service check window", "not found", 0},
		{PhoneOptions{API: 25}, "gzip -1", "not found", 127},
		{PhoneOptions{}, "screencap -j", "usage", 1},
		{PhoneOptions{API: 36}, "screencap -j", "\xff\xd8", 0},
		{PhoneOptions{Foldable: true}, "screencap -p", "Multiple displays", 0},
		{PhoneOptions{Foldable: true}, "dumpsys display", "displayId=0, uniqueId='local:4619827259835644673'", 0},
		{PhoneOptions{Screen: Wallet}, "screencap -p || logcat -d", "FB is protected", 0},
		{PhoneOptions{Override: image.Pt(180, 400), Rotation: 1}, "dumpsys window displays", "cur=400x180", 0},
		{PhoneOptions{}, "dumpsys window displays", "type=statusBars frame=[0,0][360,24] visible=true", 0},
		{PhoneOptions{API: 33, Screen: Home}, "dumpsys window displays", App + "/.HomeActivity} t12}", 0},
		{PhoneOptions{API: 28}, "dumpsys window windows | grep -m1 mFrame", "mFrame=[0,0][360,24]", 0},
		{PhoneOptions{}, "am start -n com.example.other/.Main", "Error type 3", 0},
		{PhoneOptions{}, "am start -W -n $(cmd package resolve-activity --brief " + App + " | tail -n 1)", "Activity: " + App + "/.SignInActivity", 0},
		{PhoneOptions{}, "pm grant " + App + " android.permission.SEND_SMS", "has not requested", 255},
		{PhoneOptions{Screen: Home}, "uiautomator dump /sdcard/v && cat /sdcard/v", `text="Find trains" resource-id="` + App + `:id/find_trains_button"`, 0},
		{PhoneOptions{Quirks: Quirks{Ticker: true}}, "uiautomator dump", "could not get idle state", 0},
	} {
		c := start(t, test.phone)
		got := c.shell(test.command)
		assert.True(t, strings.Contains(got.stdout+got.stderr, test.says), "%s: %.300q", test.command, got.stdout+got.stderr)
		assert.Equal(t, test.exit, got.exit, test.command)
		assert.Empty(t, c.Phone.Facts().Unknown, test.command)
	}
}

func TestUnknownCommandsAreRecorded(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	c.exec("reboot now; dumpsys battery")
	assert.Equal(t, []string{"reboot now", "dumpsys battery"}, c.Phone.Facts().Unknown)
}

func TestRawCaptures(t *testing.T) {
	t.Parallel()
	small := image.Pt(90, 200)
	for format, pixel := range map[int][]byte{RGBA8888: {0x0F, 0x6B, 0x6B, 255}, RGBX8888: {0x0F, 0x6B, 0x6B, 0}, RGB888: {0x0F, 0x6B, 0x6B},
		RGB565: {0x4D, 0x0B}, BGRA8888: {0x6B, 0x6B, 0x0F, 255}} {
		for api, header := range map[int]int{26: 12, 27: 16} {
			unpacked, err := gzip.NewReader(strings.NewReader(start(t, PhoneOptions{API: api, Size: small, PixelFormat: format, Screen: Home}).exec("screencap | gzip -1")))
			require.NoError(t, err)
			raw, _ := io.ReadAll(unpacked)
			require.Len(t, raw, header+small.X*small.Y*len(pixel))
			assert.EqualValues(t, format, binary.LittleEndian.Uint32(raw[8:]))
			assert.Equal(t, pixel, raw[header:][:len(pixel)])
		}
	}
}

func TestCaptureSizeAndSecureWindows(t *testing.T) {
	t.Parallel()
	capture := func(o PhoneOptions) image.Image {
		img, err := png.Decode(strings.NewReader(start(t, o).exec("screencap -p")))
		require.NoError(t, err)
		return img
	}
	assert.Equal(t, image.Pt(400, 180), capture(PhoneOptions{Override: image.Pt(180, 400), Rotation: 1}).Bounds().Size())
	assert.Equal(t, image.Pt(360, 800), capture(PhoneOptions{Override: image.Pt(180, 400), API: 27}).Bounds().Size())
	r, g, b, _ := capture(PhoneOptions{API: 35, Screen: Wallet}).At(180, 150).RGBA()
	assert.Zero(t, r+g+b)
}

func TestLogcatStreamsACrash(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Home, Quirks: Quirks{CrashOn: "Map button"}})
	c.Phone.Log("main", 'I', "Chatter", "not a crash")
	lines := bufio.NewScanner(c.open("exec:logcat -b crash -v threadtime"))
	c.tap("Map button")
	require.True(t, lines.Scan())
	assert.Contains(t, lines.Text(), "E AndroidRuntime: FATAL EXCEPTION: main")
	assert.Equal(t, Launcher, c.Phone.Facts().Screen)
}

func TestChangedSettingsAreReportedUntilRestored(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Profile, ADBKeyboard: true})
	c.tap("Name field")
	c.exec("ime enable %s; ime set %[1]s; am broadcast -a ADB_INPUT_B64 --es msg 5L2g5aW9", adbKeyboard)
	assert.Equal(t, "你好", c.Phone.Facts().Fields["Name field"])
	assert.Equal(t, adbKeyboard, c.Phone.Facts().Settings[currentKeyboard])
	c.exec("ime set %s; ime disable %s", usualKeyboard, adbKeyboard)
	assert.Empty(t, c.Phone.Facts().Settings)
}

func TestScrcpyPastesAndPinches(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Profile})
	require.NoError(t, c.Phone.files.Write("/data/local/tmp/s.jar", ScrcpyServer("3.3")))
	const server = "CLASSPATH=/data/local/tmp/s.jar app_process / com.genymobile.scrcpy.Server "
	assert.Contains(t, c.exec(server+"0"), "The server version (3.3) does not match")
	c.open("exec:" + server + "3.3 scid=0000002a tunnel_forward=true video=false audio=false")
	var conn net.Conn
	c.eventually(func(Facts) bool {
		conn, _ = c.dial("host:transport:sim-1", "localabstract:scrcpy_0000002a")
		return conn != nil
	})
	send := func(parts ...any) {
		for _, part := range parts {
			require.NoError(t, binary.Write(conn, binary.BigEndian, part))
		}
	}
	c.tap("Notes field")
	send(byte(9), uint64(7), true, uint32(len("Grüße")), []byte("Grüße"))
	reply := make([]byte, 65+9)
	_, err := io.ReadFull(conn, reply)
	require.NoError(t, err)
	assert.True(t, bytes.HasSuffix(reply, []byte{1, 0, 0, 0, 0, 0, 0, 0, 7}))
	assert.Equal(t, "Grüße", c.Phone.Facts().Fields["Notes field"])

	c.Phone.Show(Map)
	for _, touch := range [][3]int32{{0, 1, 160}, {0, 2, 200}, {2, 1, 100}, {2, 2, 260}, {1, 1, 100}, {1, 2, 260}} {
		send(byte(2), byte(touch[0]), int64(touch[1]), touch[2], int32(400), [14]byte{})
	}
	c.eventually(func(f Facts) bool { return len(f.Strokes) == 3 })
	assert.Equal(t, []string{"pinch out"}, c.Phone.Facts().Gestures)
	assert.Empty(t, c.Phone.Facts().Files, "the server deletes its file unless told not to")
}
