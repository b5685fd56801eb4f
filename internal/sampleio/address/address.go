package address

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var pattern = regexp.MustCompile(`(?is)^(?:(soapy|audio):(?://)?|([a-z][a-z0-9_+-]+)://)(.*)$`)

// Split returns the scheme of an address, in lower case, and what follows it.
// A file's path has no scheme.
func Split(path string) (scheme, rest string) {
	m := pattern.FindStringSubmatch(path)
	if m == nil {
		return "", path
	}
	return strings.ToLower(m[1] + m[2]), m[3]
}

// IsRooted reports whether a path says where it starts, and so cannot be joined to a folder.
// On Windows that is also true of \data and D:data, which are not absolute.
func IsRooted(path string) bool {
	return path != "" && os.IsPathSeparator(path[0]) || filepath.VolumeName(path) != ""
}

// IsRelative reports whether a path starts at the working directory. An address and - do not.
func IsRelative(path string) bool {
	scheme, _ := Split(path)
	return scheme == "" && path != "" && path != "-" && !IsRooted(path)
}

// Resolve makes a relative path start at dir, if there is one, and ~/ at the home
// folder. It is not cleaned: ".." after a symbolic link is the system's to follow.
func Resolve(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if dir == "" || dir == "." || !IsRelative(path) {
		return path
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + path
}

// Beside returns a path that is written in a file, such as that of a header.
func Beside(file, path string) string {
	if IsRooted(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
