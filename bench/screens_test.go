package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScoringScreens(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../replay/testdata/format1")))
	score := func(cases ...string) (string, error) {
		var lines string
		for _, c := range cases {
			lines += `{"app":"shop","a":"recorded.png","density":160,"activity":"a/b","bars":[24,24],"box":[192,312,252,348],` + c + "}\r\n"
		}
		require.NoError(t, os.WriteFile(filepath.Join(folder, "cases.jsonl"), []byte(lines), 0o600))
		var out strings.Builder
		err := scoreScreens(&out, folder)
		return out.String(), err
	}

	out, err := score(
		`"b":"recorded.png","same_screen":true,"page":"same","truth":"unmoved","expect":[192,312,252,348]`,
		`"b":"scrolled.png","page":"changed","truth":"moved","expect":[192,307,252,343]`,
		`"b":"scrolled.png","page":"changed","truth":"absent","expect":null`,
		`"b":"borderless-scrolled.png","page":"changed","truth":"moved","expect":[16,383,76,415]`)
	require.NoError(t, err)
	assert.Contains(t, out, "WRONG line 3")
	assert.True(t, strings.HasSuffix(out, "\nfollowed 1 of 2, wrong 1; same 1 of 1, wrong 0\n"), out)

	_, err = score(`"b":"missing.png"`)
	assert.ErrorContains(t, err, "missing.png")
	_, err = score(`"b":7`)
	assert.ErrorContains(t, err, "cases.jsonl:1")
}
