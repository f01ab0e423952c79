package adb

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"droidscene/internal/atomicfile"
)

const (
	pinnedScrcpyVersion = "4.1"
	scrcpyFile          = "scrcpy-server"
	maxDownload         = 16 << 20
	downloadTimeout     = 2 * time.Minute
)

// A Download is a file on the web and its SHA-256 in hex.
type Download struct{ URL, SHA256 string }

// PinnedScrcpy is the release of scrcpy-server that "droidscene doctor --fix" fetches.
var PinnedScrcpy = Download{
	URL:    "https://github.com/Genymobile/scrcpy/releases/download/v" + pinnedScrcpyVersion + "/scrcpy-server-v" + pinnedScrcpyVersion,
	SHA256: "deacb991ed2509715160ffdc7907e47b4160eb30d1566217e9047fd5b8850cae",
}

// cachedScrcpy is where FetchScrcpy puts the file, or "" for a user with no home.
// It follows os.UserCacheDir, which cannot be given an environment.
func cachedScrcpy(getenv func(string) string) string {
	folder, below := getenv("HOME"), ".cache"
	switch xdg := getenv("XDG_CACHE_HOME"); {
	case xdg != "":
		folder, below = xdg, ""
	case runtime.GOOS == "windows":
		folder, below = getenv("LocalAppData"), ""
	case runtime.GOOS == "darwin":
		below = "Library/Caches"
	}
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, below, "droidscene", scrcpyFile+"-v"+pinnedScrcpyVersion)
}

// FindScrcpy returns the path of the scrcpy-server file, or "". It takes
// SCRCPY_SERVER_PATH, else the fetched file, else that of a scrcpy on the PATH.
func FindScrcpy(getenv func(string) string) string {
	if path := getenv("SCRCPY_SERVER_PATH"); path != "" {
		return path
	}
	candidates := []string{cachedScrcpy(getenv)}
	if program := findProgram("scrcpy", filepath.SplitList(getenv("PATH"))); program != "" {
		target, _ := filepath.EvalSymlinks(program)
		for _, folder := range []string{filepath.Dir(program), filepath.Dir(cmp.Or(target, program))} {
			candidates = append(candidates, filepath.Join(folder, scrcpyFile), filepath.Join(folder, "..", "share", "scrcpy", scrcpyFile))
		}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

// FetchScrcpy downloads scrcpy-server to where FindScrcpy looks, and returns
// its path. A file with the wrong SHA-256 is never stored. Nothing else in this package downloads.
func FetchScrcpy(ctx context.Context, from Download, getenv func(string) string) (string, error) {
	path := cachedScrcpy(getenv)
	if path == "" {
		return "", errors.New("there is no cache folder for scrcpy-server; set XDG_CACHE_HOME")
	}
	if data, err := os.ReadFile(path); err == nil && from.matches(data) {
		return path, nil
	}
	data, err := from.get(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot fetch scrcpy-server: %w; download %s yourself and set SCRCPY_SERVER_PATH", err, from.URL)
	}
	if err := atomicfile.WriteBytes(path, data); err != nil {
		return "", err
	}
	return path, nil
}

func (d Download) matches(data []byte) bool {
	sum := sha256.Sum256(data)
	return strings.EqualFold(hex.EncodeToString(sum[:]), d.SHA256)
}

func (d Download) get(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.URL, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: downloadTimeout}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxDownload))
	if err == nil && !d.matches(data) {
		err = fmt.Errorf("its SHA-256 is %x, not %s", sha256.Sum256(data), d.SHA256)
	}
	return data, err
}
