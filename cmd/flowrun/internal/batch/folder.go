package batch

import (
	"crypto/rand"
	"os"
	"regexp"

	"github.com/gofrs/flock"
)

// keyFile gives a shared folder one name on every machine, wherever it is
// mounted. A node takes jobs only from the queue of that name.
const keyFile = stateFolder + "/queue-v1"

var keyForm = regexp.MustCompile(`^[A-Z2-7]{26,64}$`) // it becomes part of a subject

// readKey returns "" where no batch has used nodes.
func readKey(path string) string {
	key, _ := os.ReadFile(path)
	return string(keyForm.Find(key))
}

// makeKey returns the working directory's key.
func makeKey() (string, error) {
	if err := os.MkdirAll(stateFolder, 0o777); err != nil {
		return "", err
	}
	lock := flock.New(keyFile + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if key := readKey(keyFile); key != "" {
		return key, nil
	}
	key := rand.Text()
	return key, os.WriteFile(keyFile, []byte(key), 0o666)
}
