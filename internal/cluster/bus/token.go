package bus

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

func readToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if token == "" {
		return "", fmt.Errorf("%s is empty", path)
	}
	return token, nil
}

// currentToken reads the token's file again for each attempt to connect, so
// that a node outlasts a change of token. A pipe can be read only once.
func (t *target) currentToken() string {
	info, err := os.Stat(t.Token)
	if err != nil || !info.Mode().IsRegular() {
		return t.token
	}
	token, err := readToken(t.Token)
	if err != nil {
		return t.token
	}
	return token
}

// userTokenFile is where the token is kept that is made for the user.
func userTokenFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "flowrun", "nats-token"), err
}

// makeUserToken returns the user's token, which it makes if there is none.
func makeUserToken() (string, error) {
	path, err := userTokenFile()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock") // two nodes that start at once must agree
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = atomic.WriteFile(path, strings.NewReader(rand.Text()+"\n")) // with mode 0600
	} else if err == nil && info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
		err = fmt.Errorf("other users have access to %s; delete it, and a new one is made", path)
	}
	if err != nil {
		return "", err
	}
	return readToken(path)
}
