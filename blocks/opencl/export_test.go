package opencl

// Forget drops what Init has read, as a reload's fresh block has it.
func (k *Kernel) Forget() { k.texts = nil }
