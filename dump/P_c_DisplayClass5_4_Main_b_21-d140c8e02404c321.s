	.file	"cilgpu"
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
.LCPI0_0:
	.long	0
	.long	1
	.long	2
	.long	3
	.long	4
	.long	5
	.long	6
	.long	7
	.long	8
	.long	9
	.long	10
	.long	11
	.long	12
	.long	13
	.long	14
	.long	15
	.text
	.globl	cilgpu_kernel
	.p2align	4
	.type	cilgpu_kernel,@function
cilgpu_kernel:
	pushq	%rbp
	pushq	%r15
	pushq	%r14
	pushq	%r13
	pushq	%r12
	pushq	%rbx
	testq	%rsi, %rsi
	je	.LBB0_48
	movq	40(%rcx), %rdx
	vpbroadcastd	(%rcx), %zmm0
	vpbroadcastd	48(%rcx), %zmm1
	vpbroadcastd	56(%rcx), %zmm2
	vmovdqa64	.LCPI0_0(%rip), %zmm3
	vmovdqa64	.LCPI0_0(%rip), %zmm4
	movq	88(%rcx), %r10
	movq	112(%rcx), %r9
	movq	136(%rcx), %r11
	movq	24(%rcx), %rbx
	vpternlogd	$255, %zmm5, %zmm5, %zmm5
	movq	%rsi, %rax
	movq	%rdx, -16(%rsp)
	movq	72(%rcx), %rdx
	xorl	%ecx, %ecx
	movq	%r10, -24(%rsp)
	movq	%r9, -8(%rsp)
	.p2align	4
.LBB0_5:
	movq	-8(%rsp), %r10
	leaq	(%rdi,%rcx), %r15
	movq	%rax, %rsi
	subq	%rcx, %rsi
	movl	$64, %r14d
	movslq	%r15d, %r9
	cmpq	$64, %rsi
	cmovbq	%rsi, %r14
	leaq	(,%r9,4), %rbp
	vpbroadcastd	%r9d, %zmm7
	leaq	(%r10,%r9,4), %r12
	movq	%r12, %r15
	negq	%r15
	movl	%r15d, %r10d
	andl	$63, %r10d
	andl	$3, %r15d
	movl	%r10d, %r13d
	shrl	$2, %r13d
	decq	%r13
	negq	%r15
	sbbq	%r15, %r15
	orq	%r13, %r15
	cmpq	$8388608, %r8
	movq	$-1, %r13
	cmovlq	%r13, %r15
	cmpq	$16, %rsi
	jb	.LBB0_28
	cmpl	$15, %r15d
	jb	.LBB0_28
	vpaddd	%zmm4, %zmm7, %zmm6
	vpcmpleud	%zmm6, %zmm0, %k0
	kortestw	%k0, %k0
	je	.LBB0_9
	movq	$1, 16(%rbx)
.LBB0_9:
	vpcmpltud	%zmm0, %zmm6, %k1
	kortestw	%k1, %k1
	je	.LBB0_11
	movq	-16(%rsp), %rsi
	vmovdqu32	(%rsi,%rbp), %zmm6 {%k1} {z}
	vmovdqa32	%zmm6, %zmm6 {%k1} {z}
	jmp	.LBB0_12
	.p2align	4
.LBB0_11:
	vpxor	%xmm6, %xmm6, %xmm6
.LBB0_12:
	xorl	%ebp, %ebp
	jmp	.LBB0_14
	.p2align	4
.LBB0_19:
	vpcmpleud	%zmm7, %zmm1, %k0
	vpxor	%xmm6, %xmm6, %xmm6
	kortestw	%k0, %k0
	je	.LBB0_13
.LBB0_20:
	knotw	%k0, %k1
	movq	$1, 16(%rbx)
	vmovdqa32	%zmm6, %zmm6 {%k1} {z}
.LBB0_13:
	incl	%ebp
	cmpl	$8, %ebp
	je	.LBB0_21
.LBB0_14:
	vpaddd	%zmm5, %zmm6, %zmm7
	vpcmpltud	%zmm1, %zmm7, %k1
	kortestw	%k1, %k1
	je	.LBB0_19
	kmovq	%k1, %k2
	vpxor	%xmm9, %xmm9, %xmm9
	movl	%ebp, %esi
	andl	$1, %esi
	vpcmpleud	%zmm7, %zmm1, %k0
	vpxor	%xmm6, %xmm6, %xmm6
	vpgatherdd	4(%r11,%zmm7,8), %zmm9 {%k2}
	vpbroadcastd	%esi, %zmm8
	vpcmpleud	%zmm8, %zmm9, %k2
	korw	%k2, %k0, %k0
	vpcmpltud	%zmm9, %zmm8, %k2 {%k1}
	kortestw	%k2, %k2
	je	.LBB0_18
	vpxor	%xmm9, %xmm9, %xmm9
	vpgatherdd	(%r11,%zmm7,8), %zmm9 {%k1}
	vpaddd	%zmm8, %zmm9, %zmm7
	vpcmpleud	%zmm7, %zmm2, %k3
	vpcmpltud	%zmm2, %zmm7, %k1 {%k2}
	korw	%k3, %k0, %k0
	kortestw	%k1, %k1
	je	.LBB0_18
	vpgatherdd	(%rdx,%zmm7,4), %zmm6 {%k1}
.LBB0_18:
	kortestw	%k0, %k0
	jne	.LBB0_20
	jmp	.LBB0_13
	.p2align	4
.LBB0_21:
	vpaddd	%zmm5, %zmm6, %zmm6
	vpcmpleud	%zmm6, %zmm1, %k0
	kortestw	%k0, %k0
	je	.LBB0_23
	movq	$1, 16(%rbx)
.LBB0_23:
	vpcmpltud	%zmm1, %zmm6, %k1
	kortestw	%k1, %k1
	je	.LBB0_25
	movq	-24(%rsp), %rsi
	kmovq	%k1, %k2
	vpxor	%xmm7, %xmm7, %xmm7
	vpgatherdd	(%rsi,%zmm6,4), %zmm7 {%k2}
	vmovdqa32	%zmm7, %zmm6 {%k1} {z}
	cmpq	$8388608, %r8
	jge	.LBB0_26
	jmp	.LBB0_2
	.p2align	4
.LBB0_25:
	vpxor	%xmm6, %xmm6, %xmm6
	cmpq	$8388608, %r8
	jl	.LBB0_2
.LBB0_26:
	testq	%r10, %r10
	jne	.LBB0_2
	vmovntdq	%zmm6, (%r12)
	jmp	.LBB0_3
	.p2align	4
.LBB0_2:
	vmovdqu64	%zmm6, (%r12)
.LBB0_3:
	addq	$16, %rcx
	cmpq	%rax, %rcx
	jne	.LBB0_5
	jmp	.LBB0_48
.LBB0_28:
	cmpq	$15, %r15
	movl	$15, %esi
	vpaddd	%zmm3, %zmm7, %zmm7
	cmovaeq	%rsi, %r15
	movl	$16, %esi
	vpcmpleud	%zmm7, %zmm0, %k0
	incl	%r15d
	cmpl	%r15d, %r14d
	cmovbl	%r14d, %r15d
	cmpl	$16, %r15d
	cmovael	%esi, %r15d
	vpbroadcastd	%r15d, %zmm6
	vpcmpgtd	%zmm3, %zmm6, %k1
	ktestw	%k0, %k1
	je	.LBB0_30
	movq	$1, 16(%rbx)
.LBB0_30:
	vpcmpltud	%zmm0, %zmm7, %k1 {%k1}
	kortestw	%k1, %k1
	je	.LBB0_32
	movq	-16(%rsp), %rsi
	vmovdqu32	(%rsi,%rbp), %zmm7 {%k1} {z}
	vmovdqa32	%zmm7, %zmm7 {%k1} {z}
	jmp	.LBB0_33
.LBB0_32:
	vpxor	%xmm7, %xmm7, %xmm7
.LBB0_33:
	xorl	%ebp, %ebp
	jmp	.LBB0_35
	.p2align	4
.LBB0_34:
	incl	%ebp
	cmpl	$8, %ebp
	je	.LBB0_42
.LBB0_35:
	vpcmpnleud	%zmm4, %zmm6, %k1
	vpaddd	%zmm5, %zmm7, %zmm8
	vpcmpltud	%zmm1, %zmm8, %k2 {%k1}
	vpcmpleud	%zmm8, %zmm1, %k0 {%k1}
	kortestw	%k2, %k2
	je	.LBB0_39
	kmovq	%k2, %k3
	vpxor	%xmm10, %xmm10, %xmm10
	movl	%ebp, %esi
	andl	$1, %esi
	vpxor	%xmm7, %xmm7, %xmm7
	vpgatherdd	4(%r11,%zmm8,8), %zmm10 {%k3}
	vpbroadcastd	%esi, %zmm9
	vpcmpltud	%zmm10, %zmm9, %k3 {%k2}
	vpcmpleud	%zmm9, %zmm10, %k4 {%k2}
	korw	%k4, %k0, %k0
	kortestw	%k3, %k3
	je	.LBB0_40
	vpxor	%xmm10, %xmm10, %xmm10
	vpgatherdd	(%r11,%zmm8,8), %zmm10 {%k2}
	vpaddd	%zmm9, %zmm10, %zmm8
	vpcmpltud	%zmm2, %zmm8, %k2 {%k3}
	vpcmpleud	%zmm8, %zmm2, %k3 {%k3}
	korw	%k3, %k0, %k0
	kortestw	%k2, %k2
	je	.LBB0_40
	vpgatherdd	(%rdx,%zmm8,4), %zmm7 {%k2}
	jmp	.LBB0_40
.LBB0_39:
	vpxor	%xmm7, %xmm7, %xmm7
.LBB0_40:
	kortestw	%k0, %k0
	je	.LBB0_34
	knotw	%k0, %k2
	movq	$1, 16(%rbx)
	vmovdqa32	%zmm7, %zmm7 {%k2} {z}
	jmp	.LBB0_34
.LBB0_42:
	vpaddd	%zmm5, %zmm7, %zmm6
	vpcmpleud	%zmm6, %zmm1, %k0
	ktestw	%k0, %k1
	je	.LBB0_44
	movq	$1, 16(%rbx)
.LBB0_44:
	vpcmpltud	%zmm1, %zmm6, %k2 {%k1}
	kortestw	%k2, %k2
	je	.LBB0_46
	movq	-24(%rsp), %rsi
	kmovq	%k2, %k3
	vpxor	%xmm7, %xmm7, %xmm7
	vpgatherdd	(%rsi,%zmm6,4), %zmm7 {%k3}
	vmovdqa32	%zmm7, %zmm6 {%k2} {z}
	jmp	.LBB0_47
.LBB0_46:
	vpxor	%xmm6, %xmm6, %xmm6
.LBB0_47:
	movl	%r15d, %esi
	addq	%rsi, %rcx
	vmovdqu32	%zmm6, (%r12) {%k1}
	cmpq	%rax, %rcx
	jne	.LBB0_5
.LBB0_48:
	sfence
	popq	%rbx
	popq	%r12
	popq	%r13
	popq	%r14
	popq	%r15
	popq	%rbp
	vzeroupper
	retq
.Lfunc_end0:
	.size	cilgpu_kernel, .Lfunc_end0-cilgpu_kernel

	.section	".note.GNU-stack","",@progbits
