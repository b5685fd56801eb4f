package opencl

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/flowrun/flowrun/blocks/opencl/internal/clc"
	"github.com/flowrun/flowrun/dma"
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
	"github.com/flowrun/flowrun/kernel/program"
)

// Stage is a further kernel of a [Kernel] block. WorkItems and LocalSize are as
// there, and a stage that states neither has the block's.
type Stage struct {
	Kernel    string `param:"kernel,required" doc:"The kernel's name."`
	WorkItems any    `param:"work_items" doc:"As for the block."`
	LocalSize any    `param:"local_size" doc:"As for the block."`
}

// DecodeParam takes a kernel's name, or a mapping.
func (s *Stage) DecodeParam(value any) error {
	if name, ok := value.(string); ok {
		*s = Stage{Kernel: name}
		return nil
	}
	return params.DecodeFields(s, value)
}

const (
	mostWorkItems = 1 << 30 // of a step
	mostGroups    = 65535   // that a GPU launches along its second or third dimension
)

// extent is a size in up to three dimensions. Those that it lacks are 1.
type extent struct {
	size [3]int
	dims int // 0 where it is not stated
}

func (e extent) count() int { return e.size[0] * e.size[1] * e.size[2] }

func (e extent) String() string {
	if e.dims < 2 {
		return fmt.Sprint(e.size[0])
	}
	return strings.ReplaceAll(fmt.Sprint(e.size[:e.dims]), " ", ", ")
}

func (e extent) divides(other extent) bool {
	return other.size[0]%e.size[0]+other.size[1]%e.size[1]+other.size[2]%e.size[2] == 0
}

// readExtent takes a number or a list of them. Nil and 0 state nothing.
func readExtent(param string, value any) (extent, error) {
	e := extent{size: [3]int{1, 1, 1}}
	if value == nil || fmt.Sprint(value) == "0" {
		return e, nil
	}
	sizes, total := make([]int, 1), 1.0
	var err error
	if isList(reflect.ValueOf(value)) {
		err = flow.DecodeParam(&sizes, value)
	} else {
		err = flow.DecodeParam(&sizes[0], value)
	}
	for _, size := range sizes {
		total *= float64(max(size, 0))
	}
	if err == nil && (len(sizes) < 1 || len(sizes) > 3 || total < 1 || total > mostWorkItems) {
		err = fmt.Errorf("%v is not 1 to %d work-items, in 1 to 3 dimensions", value, mostWorkItems)
	}
	if err != nil {
		return e, &flow.Error{Param: param, Message: param + ": " + err.Error(), Hint: "write it like 64 or [16, 4]; work_items may also be task"}
	}
	e.dims = copy(e.size[:], sizes)
	return e, nil
}

// stage is one kernel of a block, and how it is launched.
type stage struct {
	kernel *clc.Kernel
	uses   []int  // the block's argument for each parameter
	items  extent // of a step; steps lie side by side along its last dimension
	group  extent
	task   bool // one work-item does the whole launch
	later  bool // it is written in then
}

// param returns the block's parameter in which one of the stage's is written.
func (s *stage) param(name string) string {
	if s.later {
		return "then"
	}
	return name
}

// arrange settles the work-items, and the work-group as far as the user has fixed it.
func (s *stage) arrange(written Stage) error {
	if text, _ := written.WorkItems.(string); strings.EqualFold(text, "task") {
		s.task, written.WorkItems = true, 1
	}
	var errItems, errGroup error
	s.items, errItems = readExtent(s.param("work_items"), written.WorkItems)
	s.group, errGroup = readExtent(s.param("local_size"), written.LocalSize)
	if err := errors.Join(errItems, errGroup); err != nil {
		return err
	}
	if s.items.dims = max(1, s.items.dims); s.kernel.GroupSize > 0 {
		if err := s.require([3]int{s.kernel.GroupSize, 1, 1}); err != nil {
			return err
		}
	}
	switch cooperation := s.kernel.Cooperation; {
	case s.task && s.group.count() > 1:
		return faultf(s.param("work_items"), "leave local_size out",
			"a task is one work-item, but its work-group is %s", s.group)
	case s.task:
		s.group = s.items
	case s.group.dims == 0 && cooperation != "" && s.items.count() > 1:
		// fit makes each step a group, unless the compiler knows of a required size.
	case cooperation != "" && (s.group.dims == 0 || !s.group.divides(s.items)):
		return s.wholeGroups(fmt.Sprintf("works in groups (it uses %s)", cooperation))
	case max(s.items.dims, s.group.dims) > 1 && !s.group.divides(s.items):
		return s.wholeGroups("has several dimensions")
	}
	return nil
}

func (s *stage) require(size [3]int) error {
	required := extent{size, s.items.dims}
	for i := range size {
		if size[i] > 1 {
			required.dims = max(required.dims, i+1)
		}
	}
	if s.group.dims > 0 && s.group.size != size {
		return faultf(s.param("local_size"), "leave local_size out",
			"local_size is %s, but the kernel's reqd_work_group_size is %s", s.group, required)
	}
	s.group = required
	return nil
}

func (s *stage) wholeGroups(reason string) error {
	hint := fmt.Sprintf("make work_items a multiple of %s, in each dimension", s.group)
	if size := s.group.size[0]; max(s.items.dims, s.group.dims) == 1 {
		if s.group.dims == 0 {
			size = 64
		}
		hint = fmt.Sprintf("make work_items a multiple of local_size, with the items that they read and write; "+
			"for one item each: local_size: %d, work_items: %[1]d, consume: %[1]d, produce: %[1]d", size)
	}
	return faultf(s.param("work_items"), hint,
		"the kernel %q %s, so a step must be whole work-groups, but work_items is %s", s.kernel.Name, reason, s.items)
}

// ragged reports whether the kernel asks for sizes that a launch with a last,
// smaller group would get wrong.
func (s *stage) ragged() bool {
	whole := s.group.dims > 0 && s.group.divides(s.items) || s.items.dims > 1 || s.kernel.Cooperation != ""
	return s.kernel.AsksSizes && !whole
}

// fit settles the work-group for a built kernel. A stage of one dimension
// whose group stays unstated leaves it to the kernel.
func (s *stage) fit(kernel *program.Kernel, d *dma.Device) error {
	limits := append(d.MaxWorkItemSizes[:len(d.MaxWorkItemSizes):len(d.MaxWorkItemSizes)], 1, 1, 1)
	switch {
	case kernel.RequiredSize[0] > 0: // in a form that the reader left alone
		if err := s.require(kernel.RequiredSize); err != nil {
			return err
		} else if !s.group.divides(s.items) {
			return s.wholeGroups("has a reqd_work_group_size")
		}
	case s.group.dims > 0:
	case s.kernel.Cooperation != "":
		s.group = s.items
	case s.items.dims == 1:
		return nil
	default:
		s.group.dims = s.items.dims
		for i := range s.items.dims {
			size := min(kernel.Group/s.group.count(), limits[i])
			for s.items.size[i]%size != 0 {
				size--
			}
			s.group.size[i] = size
		}
	}
	limit, limited := kernel.MaxSize, "this kernel on "+d.Name
	if limit == d.MaxWorkGroupSize {
		limited = d.Name
	}
	over := s.group.count() > limit
	for i, size := range s.group.size {
		if !over && size > limits[i] {
			over, limit, limited = true, limits[i], fmt.Sprintf("dimension %d on %s", i, d.Name)
		}
	}
	if over {
		return faultf(s.param("local_size"), fmt.Sprintf("set local_size to %d or less", limit),
			"a work-group of %s is above the limit of %d for %s", s.group, limit, limited)
	}
	kernel.Group = s.group.size[0]
	return nil
}
