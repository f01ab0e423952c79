package sim

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServerListsAndRefuses(t *testing.T) {
	t.Parallel()
	c := startLab(t, Options{Phones: []PhoneOptions{{}, {State: "unauthorized"}, {Serial: "192.0.2.1:5555", Remote: true, API: 23}}})
	assert.Equal(t, "0029", c.host("host:version"))
	assert.Equal(t, "sim-1\tdevice\nsim-2\tunauthorized\n", c.host("host:devices"))
	assert.Contains(t, c.host("host:devices-l"), "model:Sim_Phone")
	assert.Contains(t, c.host("host:transport:sim-2"), "device unauthorized.")
	assert.Equal(t, "device 'other' not found", c.host("host:transport:other"))
	assert.Equal(t, "more than one device/emulator", c.host("host:transport-any"))

	assert.Equal(t, "connected to 192.0.2.1:5555", c.host("host:connect:192.0.2.1:5555"))
	assert.Empty(t, c.host("host-serial:192.0.2.1:5555:features"))
	assert.Contains(t, c.host("host-serial:sim-1:features"), "shell_v2")
	c.Server.Restart()
	assert.NotContains(t, c.host("host:devices"), "192.0.2.1")
}

func TestTrackingFollowsPhones(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	conn, _ := c.dial("host:track-devices")
	assert.Equal(t, "sim-1\tdevice\n", c.text(conn))
	c.Phone.Unplug()
	assert.Empty(t, c.text(conn))
	c.Server.Add(NewPhone(PhoneOptions{}))
	assert.Equal(t, "sim-2\tdevice\n", c.text(conn))
	c.Server.Stop()
	_, err := readRequest(conn)
	require.Error(t, err)
	assert.Equal(t, "hung up", c.host("host:version"))
	c.Server.Resume()
	assert.Equal(t, "0029", c.host("host:version"))
}

func TestShellServicesByRelease(t *testing.T) {
	t.Parallel()
	assert.Equal(t, result{"out\n", "err\n", 3}, start(t, PhoneOptions{}).shell("echo out; echo err >&2; exit 3"))

	old := start(t, PhoneOptions{API: 23})
	out, _ := io.ReadAll(old.open("shell:echo a"))
	assert.Equal(t, "a\r\n", string(out))
	assert.Equal(t, "a\n", old.exec("echo a"))
	_, refusal := old.dial("host:transport:sim-1", "shell,v2,raw:true")
	assert.Equal(t, "closed", refusal)
}

func TestFilesGoBothWays(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	conn := c.open("sync:")
	push := func(path string) string {
		writeSync(conn, "SEND", []byte(path+",420"))
		writeSync(conn, "DATA", []byte("PK apk"))
		writeSync(conn, "DONE", nil)
		id, _, err := readSync(conn)
		require.NoError(t, err)
		return id
	}
	assert.Equal(t, "OKAY", push("/data/local/tmp/a,b.apk"))
	assert.Equal(t, "FAIL", push("/system/a.apk"))
	writeSync(conn, "RECV", []byte("/data/local/tmp/a,b.apk"))
	_, data, _ := readSync(conn)
	assert.Equal(t, "PK apk", string(data))

	assert.Equal(t, "Success\n", c.exec("pm install -r -g /data/local/tmp/a,b.apk"))
	assert.Equal(t, []Install{{[][]byte{data}, true}}, c.Phone.Facts().Installs)
	assert.Equal(t, []string{"/data/local/tmp/a,b.apk"}, c.Phone.Facts().Files)
}

func TestFaults(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	c.Phone.FailNth("input", 1, Fault{Stderr: "no", Exit: 9})
	c.Phone.FailNth("input", 2, Fault{DropBefore: true})
	c.Phone.FailNth("input", 3, Fault{DropAfter: true})
	assert.Equal(t, result{"", "no", 9}, c.shell("input keyevent 1"))
	assert.Equal(t, result{exit: -1}, c.shell("input keyevent 2"))
	assert.Equal(t, result{exit: -1}, c.shell("input keyevent 5; input keyevent 6"))
	assert.Equal(t, result{}, c.shell("input keyevent 7"))
	assert.Equal(t, []int{5, 7}, c.Phone.Facts().Keys)

	c.Phone.FailNth("getprop", 1, Fault{DropBefore: true, Away: time.Hour})
	c.shell("getprop")
	assert.Empty(t, c.host("host:devices"))
}

func TestAShellThatIgnoresHangUpsGoesOn(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	c.Phone.FailNth("input keyevent 5", 1, Fault{DropAfter: true, Kill: true})
	c.Phone.FailNth("input keyevent 7", 1, Fault{DropAfter: true})
	c.Phone.InterceptLine(func(line string) Fault { return Fault{DropBefore: strings.Contains(line, "keyevent 9")} })
	for _, key := range []int{5, 7, 9} {
		assert.Equal(t, result{exit: -1}, c.shell(fmt.Sprintf("trap '' HUP; input keyevent %d; input keyevent %d", key, key+1)))
	}
	c.eventually(func(f Facts) bool { return f.Running == 0 })
	assert.Equal(t, []int{5, 7, 8}, c.Phone.Facts().Keys)
}

func TestFrozenPhoneRunsNothingUntilThawed(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	c.Phone.Freeze()
	conn := c.open("exec:echo late")
	assert.Empty(t, c.Phone.Facts().Commands)
	c.Phone.Thaw()
	out, _ := io.ReadAll(conn)
	assert.Equal(t, "late\n", string(out))
}

func TestClosingAConnectionEndsItsCommand(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{})
	for _, service := range []string{"exec:logcat | grep x", "shell,v2,raw:sleep 1000", "shell,v2,raw:cat"} {
		conn := c.open(service)
		c.eventually(func(f Facts) bool { return f.Running == 1 })
		conn.Close()
		c.eventually(func(f Facts) bool { return f.Running == 0 })
	}
}
