package cl

// The constants of CL/cl.h that stay inside this package: cDeviceName is
// CL_DEVICE_NAME. Those that only fill a field are in its cl tag.
const (
	cBufferCreateTypeRegion = 0x1220

	cContextPlatform = 0x1084

	cDevicePreferredVectorWidthChar = 0x1006
	cDeviceImage2DMaxWidth          = 0x1011
	cDeviceImage2DMaxHeight         = 0x1012
	cDeviceImage3DMaxWidth          = 0x1013
	cDeviceImage3DMaxHeight         = 0x1014
	cDeviceImage3DMaxDepth          = 0x1015
	cDeviceImageSupport             = 0x1016
	cDeviceLocalMemType             = 0x1022
	cDeviceName                     = 0x102B
	cDevicePlatform                 = 0x1031
	cDevicePreferredVectorWidthHalf = 0x1034
	cDeviceNativeVectorWidthChar    = 0x1036
	cDeviceNativeVectorWidthHalf    = 0x103C
	cDeviceBuiltInKernels           = 0x103F
	cDeviceSVMCapabilities          = 0x1053
	cDeviceMaxPipeArgs              = 0x1055
	cDeviceILVersion                = 0x105B
	cDeviceMaxNumSubGroups          = 0x105C
	cDeviceOpenclCFeatures          = 0x106F
	cDevicePartitionEqually         = 0x1086

	cEventCommandExecutionStatus = 0x11D3

	cImageFormat      = 0x1110
	cImageElementSize = 0x1111
	cImageRowPitch    = 0x1112
	cImageSlicePitch  = 0x1113
	cImageWidth       = 0x1114
	cImageHeight      = 0x1115
	cImageDepth       = 0x1116
	cImageArraySize   = 0x1117
	cImageBuffer      = 0x1118

	cKernelArgTypeConst              = 1 << 0
	cKernelArgTypeRestrict           = 1 << 1
	cKernelArgTypeVolatile           = 1 << 2
	cKernelArgTypePipe               = 1 << 3
	cKernelNumArgs                   = 0x1191
	cKernelArgTypeQualifier          = 0x1199
	cKernelExecInfoSVMPtrs           = 0x11B6
	cKernelMaxSubGroupSizeForNdrange = 0x2033
	cKernelSubGroupCountForNdrange   = 0x2034

	cLocal = 0x1

	cMemType = 0x1100

	cProfilingCommandQueued = 0x1280
	cProfilingCommandSubmit = 0x1281
	cProfilingCommandStart  = 0x1282
	cProfilingCommandEnd    = 0x1283

	cProgramDevices      = 0x1163
	cProgramSource       = 0x1164
	cProgramBinarySizes  = 0x1165
	cProgramBinaries     = 0x1166
	cProgramKernelNames  = 0x1168
	cProgramBuildStatus  = 0x1181
	cProgramBuildOptions = 0x1182
	cProgramBuildLog     = 0x1183
)
