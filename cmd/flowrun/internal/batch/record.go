package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/sampleio/stdio"
)

const (
	recordName    = "record.json"
	recordVersion = 1
)

// record says that a job is done. It is written before the files are renamed,
// so that a batch that dies between two renames is finished by the next.
type record struct {
	Version     int      `json:"version"`
	Input       string   `json:"input"` // for people
	Fingerprint string   `json:"fingerprint"`
	Attempt     string   `json:"attempt"`
	Stamps      []string `json:"stamps"` // of the job's writes
}

// publish gives an attempt's files their names.
func (j *Job) publish(attempt string) error {
	if err := j.commit(attempt); err != nil {
		return err
	}
	return j.rename(attempt)
}

func (j *Job) commit(attempt string) error {
	r := record{Version: recordVersion, Input: j.Input, Fingerprint: j.fingerprint, Attempt: attempt}
	for _, path := range j.writes {
		staged := stamp(j.staged(path, attempt))
		if r.Stamps = append(r.Stamps, staged); staged == "" {
			return fmt.Errorf("the run did not write %s", path)
		}
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return atomic.WriteFile(j.state(recordName), bytes.NewReader(text))
}

// rename moves what is still staged. SigMF metadata goes first and comes last,
// so that it never stands beside another run's samples.
func (j *Job) rename(attempt string) error {
	var first, last []string
	for _, path := range j.writes {
		staged := j.staged(path, attempt)
		if stamp(staged) == "" {
			continue
		}
		release, err := stdio.Hold(path)
		if err != nil {
			return err
		}
		defer release()
		if err := stdio.Inherit(staged, path); err != nil {
			return err
		}
		if hasExt(path, sigmfMeta) {
			last = append(last, path)
		} else {
			first = append(first, path)
		}
	}
	for _, path := range last {
		if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	for _, path := range slices.Concat(first, last) {
		if err := atomic.ReplaceFile(j.staged(path, attempt), path); err != nil {
			return err
		}
	}
	return nil
}

// resume reports whether the job was done before, and its outputs are as it left them.
func (j *Job) resume() (bool, error) {
	text, err := os.ReadFile(j.state(recordName))
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var r record
	readable := json.Unmarshal(text, &r) == nil
	if r.Version > recordVersion {
		return false, &flow.Error{
			Message: fmt.Sprintf("%s has format version %d, and this flowrun knows %d", j.state(recordName), r.Version, recordVersion),
			Hint:    "use a newer flowrun, or --redo",
		}
	}
	if !readable || r.Fingerprint != j.fingerprint {
		return false, nil
	}
	if err := j.rename(r.Attempt); err != nil {
		return false, err
	}
	return slices.EqualFunc(j.writes, r.Stamps, func(path, want string) bool { return stamp(path) == want }), nil
}

// clear removes what attempts have left, those of killed workers included.
func (j *Job) clear() (err error) {
	for _, stage := range j.stages() {
		err = errors.Join(err, os.RemoveAll(stage))
	}
	return err
}
