package program

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/flowrun/flowrun/dma"
)

const diskLimit = 256 << 20 // bytes

type digest [sha256.Size]byte

func keyOf(d dma.Description, source, options string) (key digest) {
	h := sha256.New()
	for _, part := range []string{d.Platform, d.Vendor, d.Name, d.Version, d.DriverVersion, options, source} {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	h.Sum(key[:0])
	return key
}

// disk keeps binaries between runs, each in a file after its checksum. It only
// saves time, so no failure of it is an error.
type disk struct {
	dir   string // empty: nothing is kept
	limit int64
	notes bool // it keeps those, and not binaries
}

// ownFile matches binaries, notes and their temporary files: nothing else in the
// folder is ever removed.
var ownFile = regexp.MustCompile(`^[0-9a-f]{64}\.(clbin|tuned)(\.\d+)?$`)

func openDisk() disk {
	dir := os.Getenv("FLOWRUN_CACHE_DIR")
	if base, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(base, "flowrun")
	}
	return disk{dir: dir, limit: diskLimit}
}

func (d disk) path(key digest) string {
	if d.notes {
		return filepath.Join(d.dir, fmt.Sprintf("%x.tuned", key))
	}
	return filepath.Join(d.dir, fmt.Sprintf("%x.clbin", key))
}

// checksum covers the key too, so that a file under another's name is refused.
func checksum(key digest, binary []byte) []byte {
	h := sha256.New()
	h.Write(key[:])
	h.Write(binary)
	return h.Sum(nil)
}

// load returns nil unless it finds a sound binary.
func (d disk) load(key digest) []byte {
	if d.dir == "" {
		return nil
	}
	path := d.path(key)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > d.limit {
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil || len(data) <= sha256.Size || !bytes.Equal(data[:sha256.Size], checksum(key, data[sha256.Size:])) {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // prune goes by last use
	return data[sha256.Size:]
}

// store asks for the binary only once it has a file for it, since some drivers
// compile again to make one.
func (d disk) store(key digest, binary func() ([]byte, error)) {
	if d.dir == "" || os.MkdirAll(d.dir, 0o700) != nil {
		return
	}
	path := d.path(key)
	file, err := os.CreateTemp(d.dir, filepath.Base(path)+".*")
	if err != nil {
		return
	}
	data, err := binary()
	if err == nil {
		_, err = file.Write(append(checksum(key, data), data...))
	}
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
	d.prune()
}

// prune keeps the most recently used files that fit the limit.
func (d disk) prune() {
	entries, _ := os.ReadDir(d.dir)
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil && ownFile.MatchString(e.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, f := range files {
		if total += f.Size(); total > d.limit {
			_ = os.Remove(filepath.Join(d.dir, f.Name()))
		}
	}
}
