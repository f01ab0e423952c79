package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const midscenePackage = "@midscene/android@1.7.3"

//go:embed midscene.mjs
var midsceneRunner []byte

// A peer is an installed Midscene.
type peer struct{ runner, adb string }

// findPeer installs Midscene if need be. It returns nil, and says why, if that cannot run here.
func (b *bench) findPeer(ctx context.Context) (*peer, error) {
	if !b.midscene {
		return nil, nil
	}
	var path string
	for _, program := range []string{"node", "npm", "adb"} {
		var err error
		if path, err = exec.LookPath(program); err != nil {
			fmt.Printf("\nMidscene is left out: %s is not installed.\n", program)
			return nil, nil
		}
	}
	dir := b.peerDir
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(cache, "droidscene", "bench")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules", "@midscene", "android")); err != nil {
		fmt.Fprintf(os.Stderr, "installing %s in %s\n", midscenePackage, dir)
		if out, err := exec.CommandContext(ctx, "npm", "install", "--no-audit", "--no-fund", "--prefix", dir, midscenePackage).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("installing Midscene (-midscene=false leaves it out): %w\n%s", err, out)
		}
	}
	p := &peer{runner: filepath.Join(dir, "droidscene-bench.mjs"), adb: path}
	return p, os.WriteFile(p.runner, midsceneRunner, 0o600)
}

func (p *peer) command(t *trial, file string) []string {
	t.env = append(t.env, "MIDSCENE_ADB_PATH="+p.adb)
	return []string{"node", p.runner, file, t.Phone.Serial()}
}
