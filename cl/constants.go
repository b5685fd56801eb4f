package cl

// The constants of CL/cl.h that stay inside this package: cDeviceName is
// CL_DEVICE_NAME.
const (
	cBufferCreateTypeRegion = 0x1220

	cContextReferenceCount = 0x1080
	cContextDevices        = 0x1081
	cContextPlatform       = 0x1084

	cDeviceType                       = 0x1000
	cDeviceVendorID                   = 0x1001
	cDeviceMaxComputeUnits            = 0x1002
	cDeviceMaxWorkGroupSize           = 0x1004
	cDeviceMaxWorkItemSizes           = 0x1005
	cDevicePreferredVectorWidthChar   = 0x1006
	cDeviceMaxClockFrequency          = 0x100C
	cDeviceAddressBits                = 0x100D
	cDeviceMaxReadImageArgs           = 0x100E
	cDeviceMaxWriteImageArgs          = 0x100F
	cDeviceMaxMemAllocSize            = 0x1010
	cDeviceImage2DMaxWidth            = 0x1011
	cDeviceImage2DMaxHeight           = 0x1012
	cDeviceImage3DMaxWidth            = 0x1013
	cDeviceImage3DMaxHeight           = 0x1014
	cDeviceImage3DMaxDepth            = 0x1015
	cDeviceImageSupport               = 0x1016
	cDeviceMaxParameterSize           = 0x1017
	cDeviceMaxSamplers                = 0x1018
	cDeviceMemBaseAddrAlign           = 0x1019
	cDeviceSingleFPConfig             = 0x101B
	cDeviceGlobalMemCachelineSize     = 0x101D
	cDeviceGlobalMemCacheSize         = 0x101E
	cDeviceGlobalMemSize              = 0x101F
	cDeviceMaxConstantBufferSize      = 0x1020
	cDeviceMaxConstantArgs            = 0x1021
	cDeviceLocalMemType               = 0x1022
	cDeviceLocalMemSize               = 0x1023
	cDeviceErrorCorrectionSupport     = 0x1024
	cDeviceProfilingTimerResolution   = 0x1025
	cDeviceEndianLittle               = 0x1026
	cDeviceAvailable                  = 0x1027
	cDeviceCompilerAvailable          = 0x1028
	cDeviceQueueProperties            = 0x102A
	cDeviceName                       = 0x102B
	cDeviceVendor                     = 0x102C
	cDeviceProfile                    = 0x102E
	cDeviceVersion                    = 0x102F
	cDeviceExtensions                 = 0x1030
	cDevicePlatform                   = 0x1031
	cDeviceDoubleFPConfig             = 0x1032
	cDeviceHalfFPConfig               = 0x1033
	cDevicePreferredVectorWidthHalf   = 0x1034
	cDeviceHostUnifiedMemory          = 0x1035
	cDeviceNativeVectorWidthChar      = 0x1036
	cDeviceNativeVectorWidthHalf      = 0x103C
	cDeviceOpenclCVersion             = 0x103D
	cDeviceLinkerAvailable            = 0x103E
	cDeviceBuiltInKernels             = 0x103F
	cDeviceImageMaxBufferSize         = 0x1040
	cDeviceImageMaxArraySize          = 0x1041
	cDevicePartitionMaxSubDevices     = 0x1043
	cDevicePrintfBufferSize           = 0x1049
	cDeviceSVMCapabilities            = 0x1053
	cDeviceMaxPipeArgs                = 0x1055
	cDevicePipeMaxPacketSize          = 0x1057
	cDeviceILVersion                  = 0x105B
	cDeviceMaxNumSubGroups            = 0x105C
	cDeviceNonUniformWorkGroupSupport = 0x1065
	cDeviceOpenclCFeatures            = 0x106F
	cDevicePartitionEqually           = 0x1086

	cDriverVersion = 0x102D

	cEventCommandQueue           = 0x11D0
	cEventCommandType            = 0x11D1
	cEventReferenceCount         = 0x11D2
	cEventCommandExecutionStatus = 0x11D3
	cEventContext                = 0x11D4

	cImageFormat      = 0x1110
	cImageElementSize = 0x1111
	cImageRowPitch    = 0x1112
	cImageSlicePitch  = 0x1113
	cImageWidth       = 0x1114
	cImageHeight      = 0x1115
	cImageDepth       = 0x1116
	cImageArraySize   = 0x1117
	cImageBuffer      = 0x1118

	cKernelArgTypeConst                   = 1 << 0
	cKernelArgTypeRestrict                = 1 << 1
	cKernelArgTypeVolatile                = 1 << 2
	cKernelArgTypePipe                    = 1 << 3
	cKernelFunctionName                   = 0x1190
	cKernelNumArgs                        = 0x1191
	cKernelReferenceCount                 = 0x1192
	cKernelContext                        = 0x1193
	cKernelProgram                        = 0x1194
	cKernelAttributes                     = 0x1195
	cKernelArgAddressQualifier            = 0x1196
	cKernelArgAccessQualifier             = 0x1197
	cKernelArgTypeName                    = 0x1198
	cKernelArgTypeQualifier               = 0x1199
	cKernelArgName                        = 0x119A
	cKernelWorkGroupSize                  = 0x11B0
	cKernelCompileWorkGroupSize           = 0x11B1
	cKernelLocalMemSize                   = 0x11B2
	cKernelPreferredWorkGroupSizeMultiple = 0x11B3
	cKernelPrivateMemSize                 = 0x11B4
	cKernelExecInfoSVMPtrs                = 0x11B6
	cKernelMaxSubGroupSizeForNdrange      = 0x2033
	cKernelSubGroupCountForNdrange        = 0x2034

	cLocal = 0x1

	cMemType                = 0x1100
	cMemFlags               = 0x1101
	cMemSize                = 0x1102
	cMemMapCount            = 0x1104
	cMemReferenceCount      = 0x1105
	cMemContext             = 0x1106
	cMemAssociatedMemobject = 0x1107
	cMemOffset              = 0x1108

	cPipePacketSize = 0x1120
	cPipeMaxPackets = 0x1121

	cPlatformProfile    = 0x0900
	cPlatformVersion    = 0x0901
	cPlatformName       = 0x0902
	cPlatformVendor     = 0x0903
	cPlatformExtensions = 0x0904

	cProfilingCommandQueued = 0x1280
	cProfilingCommandSubmit = 0x1281
	cProfilingCommandStart  = 0x1282
	cProfilingCommandEnd    = 0x1283

	cProgramReferenceCount = 0x1160
	cProgramContext        = 0x1161
	cProgramDevices        = 0x1163
	cProgramSource         = 0x1164
	cProgramBinarySizes    = 0x1165
	cProgramBinaries       = 0x1166
	cProgramKernelNames    = 0x1168
	cProgramBuildStatus    = 0x1181
	cProgramBuildOptions   = 0x1182
	cProgramBuildLog       = 0x1183

	cQueueContext        = 0x1090
	cQueueDevice         = 0x1091
	cQueueReferenceCount = 0x1092
	cQueueProperties     = 0x1093

	cSamplerReferenceCount   = 0x1150
	cSamplerContext          = 0x1151
	cSamplerNormalizedCoords = 0x1152
	cSamplerAddressingMode   = 0x1153
	cSamplerFilterMode       = 0x1154
)
