//go:build !noasm

#include "textflag.h"

// func getMode() uint64
TEXT ·getMode(SB), NOSPLIT, $8-8
	STMXCSR (SP)
	MOVL    (SP), AX
	MOVQ    AX, ret+0(FP)
	RET

// func setMode(mode uint64)
TEXT ·setMode(SB), NOSPLIT, $8-8
	MOVQ    mode+0(FP), AX
	MOVL    AX, (SP)
	LDMXCSR (SP)
	RET
