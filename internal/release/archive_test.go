package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	contents = []file{{"droidscene", 0o755, []byte("binary")}, {"docs/cli.md", 0o644, []byte("manual")}}
	moment   = time.Date(2026, 1, 2, 3, 4, 6, 0, time.UTC)
)

func TestTarKeepsNamesModesAndBytes(t *testing.T) {
	packed, err := packTar("top", contents, moment)
	require.NoError(t, err)
	inflated, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	archive := tar.NewReader(inflated)
	for _, want := range contents {
		header, err := archive.Next()
		require.NoError(t, err)
		data, err := io.ReadAll(archive)
		require.NoError(t, err)
		require.Equal(t, file{"top/" + want.name, want.mode, want.data}, file{header.Name, header.FileInfo().Mode(), data})
	}
}

func TestZipKeepsNamesAndBytes(t *testing.T) {
	packed, err := packZip("top", contents, moment)
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	require.NoError(t, err)
	for _, want := range contents {
		data, err := fs.ReadFile(archive, "top/"+want.name)
		require.NoError(t, err)
		require.Equal(t, want.data, data)
	}
}
