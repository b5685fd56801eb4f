package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/flowrun/flowrun/flow"
)

// Root is the folder that files must be under.
type Root struct {
	dir  string   // absolute, with no link in it
	also []string // the same, of other folders that are allowed
}

// New returns the root at dir, which must exist.
func New(dir string) (Root, error) {
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a folder", dir)
	}
	if err != nil {
		return Root{}, err
	}
	return Root{dir: Real(dir)}, nil
}

// Dir returns the folder's absolute path.
func (r Root) Dir() string { return r.dir }

// With returns a root that also allows dir, such as a folder of kernels that
// came with a graph.
func (r Root) With(dir string) Root {
	r.also = append(slices.Clone(r.also), Real(dir))
	return r
}

// Path makes a relative path start at the root, and refuses one that leads
// out of it. The file need not exist.
func (r Root) Path(path string) (string, error) {
	if path == "-" {
		return "", &flow.Error{Message: "a node has no standard input or output to offer", Hint: "name a file, or run this block without a node"}
	}
	if path == "" {
		return "", &flow.Error{Message: "the path is empty, or its links go round in a circle"}
	}
	full := under(r.dir, path)
	target := Real(full)
	for _, dir := range append([]string{r.dir}, r.also...) {
		if rest, err := filepath.Rel(dir, target); err == nil && filepath.IsLocal(rest) || path == os.DevNull {
			return full, nil
		}
	}
	return "", &flow.Error{Message: fmt.Sprintf("%s is outside the node's root, %s", path, r.dir), Hint: "use a path under it, or start the node with another --root"}
}

// under does not clean the path: ".." after a link is the system's to follow.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// Real returns the absolute path of the file that creating path would write,
// or "" where links go round in a circle.
func Real(path string) string {
	const mostLinks = 255
	here, _ := os.Getwd() // only a relative path needs it
	path = under(here, path)
	var missing []string
	for links := 0; links < mostLinks; {
		if found, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(append([]string{found}, missing...)...)
		}
		dir, base := filepath.Split(path)
		if target, err := os.Readlink(path); err == nil {
			path, links = under(dir, target), links+1
			continue
		}
		if len(dir) > len(filepath.VolumeName(dir))+1 {
			dir = dir[:len(dir)-1]
		}
		if dir == path {
			break
		}
		path, missing = dir, slices.Insert(missing, 0, base)
	}
	return ""
}
