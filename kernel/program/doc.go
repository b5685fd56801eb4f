// Package program builds OpenCL programs, keeps them in memory and across
// runs, and has what every launcher needs: kernels, their arguments, and
// launches that never run past the end. It must not know blocks or streams.
//
//	k, err := program.NewKernel(device, source, "", "scale")
//	...
//	args := k.Args(0)
//	args.View(in, 4)  // global const float *in, ulong in_at
//	args.View(out, 4) // global float *out, ulong out_at
//	program.Value(&args, gain)
//	err = errors.Join(args.Err(), k.Run(queue, n))
package program
