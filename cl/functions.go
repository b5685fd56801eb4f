package cl

import "sync/atomic"

// function is one entry point of the loader. Its address is looked up at the
// first call, so that a loader that lacks it still serves the others.
type function struct {
	name    string
	since   string // the OpenCL version that brought it
	address atomic.Uintptr
}

var (
	clGetPlatformIDs           = &function{name: "clGetPlatformIDs", since: "1.0"}
	clGetPlatformInfo          = &function{name: "clGetPlatformInfo", since: "1.0"}
	clGetDeviceIDs             = &function{name: "clGetDeviceIDs", since: "1.0"}
	clGetDeviceInfo            = &function{name: "clGetDeviceInfo", since: "1.0"}
	clCreateContext            = &function{name: "clCreateContext", since: "1.0"}
	clRetainContext            = &function{name: "clRetainContext", since: "1.0"}
	clReleaseContext           = &function{name: "clReleaseContext", since: "1.0"}
	clGetContextInfo           = &function{name: "clGetContextInfo", since: "1.0"}
	clCreateCommandQueue       = &function{name: "clCreateCommandQueue", since: "1.0"}
	clRetainCommandQueue       = &function{name: "clRetainCommandQueue", since: "1.0"}
	clReleaseCommandQueue      = &function{name: "clReleaseCommandQueue", since: "1.0"}
	clGetCommandQueueInfo      = &function{name: "clGetCommandQueueInfo", since: "1.0"}
	clCreateBuffer             = &function{name: "clCreateBuffer", since: "1.0"}
	clRetainMemObject          = &function{name: "clRetainMemObject", since: "1.0"}
	clReleaseMemObject         = &function{name: "clReleaseMemObject", since: "1.0"}
	clGetMemObjectInfo         = &function{name: "clGetMemObjectInfo", since: "1.0"}
	clGetSupportedImageFormats = &function{name: "clGetSupportedImageFormats", since: "1.0"}
	clGetImageInfo             = &function{name: "clGetImageInfo", since: "1.0"}
	clCreateSampler            = &function{name: "clCreateSampler", since: "1.0"}
	clRetainSampler            = &function{name: "clRetainSampler", since: "1.0"}
	clReleaseSampler           = &function{name: "clReleaseSampler", since: "1.0"}
	clGetSamplerInfo           = &function{name: "clGetSamplerInfo", since: "1.0"}
	clCreateProgramWithSource  = &function{name: "clCreateProgramWithSource", since: "1.0"}
	clCreateProgramWithBinary  = &function{name: "clCreateProgramWithBinary", since: "1.0"}
	clRetainProgram            = &function{name: "clRetainProgram", since: "1.0"}
	clReleaseProgram           = &function{name: "clReleaseProgram", since: "1.0"}
	clBuildProgram             = &function{name: "clBuildProgram", since: "1.0"}
	clGetProgramInfo           = &function{name: "clGetProgramInfo", since: "1.0"}
	clGetProgramBuildInfo      = &function{name: "clGetProgramBuildInfo", since: "1.0"}
	clCreateKernel             = &function{name: "clCreateKernel", since: "1.0"}
	clCreateKernelsInProgram   = &function{name: "clCreateKernelsInProgram", since: "1.0"}
	clRetainKernel             = &function{name: "clRetainKernel", since: "1.0"}
	clReleaseKernel            = &function{name: "clReleaseKernel", since: "1.0"}
	clSetKernelArg             = &function{name: "clSetKernelArg", since: "1.0"}
	clGetKernelInfo            = &function{name: "clGetKernelInfo", since: "1.0"}
	clGetKernelWorkGroupInfo   = &function{name: "clGetKernelWorkGroupInfo", since: "1.0"}
	clWaitForEvents            = &function{name: "clWaitForEvents", since: "1.0"}
	clGetEventInfo             = &function{name: "clGetEventInfo", since: "1.0"}
	clRetainEvent              = &function{name: "clRetainEvent", since: "1.0"}
	clReleaseEvent             = &function{name: "clReleaseEvent", since: "1.0"}
	clGetEventProfilingInfo    = &function{name: "clGetEventProfilingInfo", since: "1.0"}
	clFlush                    = &function{name: "clFlush", since: "1.0"}
	clFinish                   = &function{name: "clFinish", since: "1.0"}
	clEnqueueReadBuffer        = &function{name: "clEnqueueReadBuffer", since: "1.0"}
	clEnqueueWriteBuffer       = &function{name: "clEnqueueWriteBuffer", since: "1.0"}
	clEnqueueCopyBuffer        = &function{name: "clEnqueueCopyBuffer", since: "1.0"}
	clEnqueueReadImage         = &function{name: "clEnqueueReadImage", since: "1.0"}
	clEnqueueWriteImage        = &function{name: "clEnqueueWriteImage", since: "1.0"}
	clEnqueueCopyImage         = &function{name: "clEnqueueCopyImage", since: "1.0"}
	clEnqueueCopyImageToBuffer = &function{name: "clEnqueueCopyImageToBuffer", since: "1.0"}
	clEnqueueCopyBufferToImage = &function{name: "clEnqueueCopyBufferToImage", since: "1.0"}
	clEnqueueMapBuffer         = &function{name: "clEnqueueMapBuffer", since: "1.0"}
	clEnqueueMapImage          = &function{name: "clEnqueueMapImage", since: "1.0"}
	clEnqueueUnmapMemObject    = &function{name: "clEnqueueUnmapMemObject", since: "1.0"}
	clEnqueueNDRangeKernel     = &function{name: "clEnqueueNDRangeKernel", since: "1.0"}

	clCreateSubBuffer                = &function{name: "clCreateSubBuffer", since: "1.1"}
	clSetMemObjectDestructorCallback = &function{name: "clSetMemObjectDestructorCallback", since: "1.1"}
	clCreateUserEvent                = &function{name: "clCreateUserEvent", since: "1.1"}
	clSetUserEventStatus             = &function{name: "clSetUserEventStatus", since: "1.1"}
	clSetEventCallback               = &function{name: "clSetEventCallback", since: "1.1"}
	clEnqueueReadBufferRect          = &function{name: "clEnqueueReadBufferRect", since: "1.1"}
	clEnqueueWriteBufferRect         = &function{name: "clEnqueueWriteBufferRect", since: "1.1"}
	clEnqueueCopyBufferRect          = &function{name: "clEnqueueCopyBufferRect", since: "1.1"}

	clCreateSubDevices                       = &function{name: "clCreateSubDevices", since: "1.2"}
	clRetainDevice                           = &function{name: "clRetainDevice", since: "1.2"}
	clReleaseDevice                          = &function{name: "clReleaseDevice", since: "1.2"}
	clCreateImage                            = &function{name: "clCreateImage", since: "1.2"}
	clCreateProgramWithBuiltInKernels        = &function{name: "clCreateProgramWithBuiltInKernels", since: "1.2"}
	clCompileProgram                         = &function{name: "clCompileProgram", since: "1.2"}
	clLinkProgram                            = &function{name: "clLinkProgram", since: "1.2"}
	clUnloadPlatformCompiler                 = &function{name: "clUnloadPlatformCompiler", since: "1.2"}
	clGetKernelArgInfo                       = &function{name: "clGetKernelArgInfo", since: "1.2"}
	clEnqueueFillBuffer                      = &function{name: "clEnqueueFillBuffer", since: "1.2"}
	clEnqueueFillImage                       = &function{name: "clEnqueueFillImage", since: "1.2"}
	clEnqueueMigrateMemObjects               = &function{name: "clEnqueueMigrateMemObjects", since: "1.2"}
	clEnqueueMarkerWithWaitList              = &function{name: "clEnqueueMarkerWithWaitList", since: "1.2"}
	clEnqueueBarrierWithWaitList             = &function{name: "clEnqueueBarrierWithWaitList", since: "1.2"}
	clGetExtensionFunctionAddressForPlatform = &function{name: "clGetExtensionFunctionAddressForPlatform", since: "1.2"}

	clCreatePipe             = &function{name: "clCreatePipe", since: "2.0"}
	clGetPipeInfo            = &function{name: "clGetPipeInfo", since: "2.0"}
	clSVMAlloc               = &function{name: "clSVMAlloc", since: "2.0"}
	clSVMFree                = &function{name: "clSVMFree", since: "2.0"}
	clSetKernelArgSVMPointer = &function{name: "clSetKernelArgSVMPointer", since: "2.0"}
	clSetKernelExecInfo      = &function{name: "clSetKernelExecInfo", since: "2.0"}
	clEnqueueSVMMemcpy       = &function{name: "clEnqueueSVMMemcpy", since: "2.0"}
	clEnqueueSVMMemFill      = &function{name: "clEnqueueSVMMemFill", since: "2.0"}
	clEnqueueSVMMap          = &function{name: "clEnqueueSVMMap", since: "2.0"}
	clEnqueueSVMUnmap        = &function{name: "clEnqueueSVMUnmap", since: "2.0"}

	clCreateProgramWithIL   = &function{name: "clCreateProgramWithIL", since: "2.1"}
	clGetKernelSubGroupInfo = &function{name: "clGetKernelSubGroupInfo", since: "2.1"}
)
