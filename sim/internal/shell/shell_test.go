package shell

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func output(t *testing.T, line string) string {
	s := &Shell{Files: NewFiles(), Unknown: func(string) {}, Around: func(ctx context.Context, c *Call, run Program) int { return run(ctx, c) }}
	var out strings.Builder
	s.Run(t.Context(), line, nil, &out, &strings.Builder{})
	return out.String()
}

func TestUtilities(t *testing.T) {
	for line, want := range map[string]string{
		`echo 'a  $b' "it's"`:                                        "a  $b it's\n",
		`v='it'\''s'; echo "$v"`:                                     "it's\n",
		`seq 12 | grep -E '^1.|3' | tail -n 2`:                       "11\n12\n",
		`seq 5 | grep -m1 -A1 -e 2 -e 4`:                             "2\n3\n",
		`seq 3 | grep '1\|3' | wc -l; seq 3 | grep -q 7; echo $?`:    "2\n1\n",
		`seq 1000 | head -1; echo abc | head -c 2`:                   "1\nab",
		`echo a=b | cut -d= -f2 | tr b c | sed 's/\(c\)/<\1>/'`:      "<c>\n",
		`cd /sdcard; echo a >f; echo b >>f; mv f g; cat g; ls *g`:    "a\nb\n/sdcard/g\n",
		`touch /sdcard/f; rm /sdcard/f; [ -e /sdcard/f ] || echo no`: "no\n",
		`echo x >/system/f || echo refused`:                          "refused\n",
		`echo hi | base64 | sh -c 'base64 -d'`:                       "hi\n",
		`command -v grep; timeout 0.001 sleep 100; echo $?`:          "/system/bin/grep\n124\n",
	} {
		assert.Equal(t, want, output(t, line), line)
	}
}

func TestTheHostIsOutOfReach(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	require.NoError(t, os.WriteFile(dir+"/script", []byte("#!/bin/sh\necho host\n"), 0o700))
	t.Setenv("HOST_ONLY", "host")
	for _, line := range []string{"cat F", "cat <F", ". F", "builtin source F", "F", "exec F", "command -v F", "type F", "[ -e F ] && echo host",
		"cd D && echo host", "ls D", "echo $HOST_ONLY | grep .", "echo x >D/new", "cat <(echo host)"} {
		assert.Empty(t, output(t, strings.NewReplacer("F", dir+"/script", "D", dir).Replace(line)), line)
	}
	assert.NoFileExists(t, dir+"/new")
}
