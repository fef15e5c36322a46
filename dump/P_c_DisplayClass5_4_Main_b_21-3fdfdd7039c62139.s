	.file	"cilgpu"
	.text
	.globl	cilgpu_kernel
	.p2align	4
	.type	cilgpu_kernel,@function
cilgpu_kernel:
	testq	%rsi, %rsi
	je	.LBB0_42
	pushq	%rbp
	pushq	%r15
	pushq	%r14
	pushq	%r13
	pushq	%r12
	pushq	%rbx
	movq	40(%rcx), %rdx
	movl	(%rcx), %eax
	movl	48(%rcx), %r8d
	movl	56(%rcx), %r9d
	movq	72(%rcx), %r10
	movq	88(%rcx), %r11
	movq	112(%rcx), %rbx
	movq	136(%rcx), %r14
	movq	24(%rcx), %rcx
	movq	%rdi, %r15
	shlq	$32, %r15
	movabsq	$4294967296, %r12
	movq	%rdx, -8(%rsp)
	jmp	.LBB0_2
	.p2align	4
.LBB0_39:
	movslq	%ebp, %rdx
	movl	(%r11,%rdx,4), %ebp
.LBB0_40:
	movq	%r15, %rdx
	sarq	$30, %rdx
	addq	%r12, %r15
	incl	%edi
	decq	%rsi
	movl	%ebp, (%rbx,%rdx)
	je	.LBB0_41
.LBB0_2:
	cmpl	%eax, %edi
	jae	.LBB0_3
	movq	-8(%rsp), %rdx
	movq	%r15, %r13
	sarq	$30, %r13
	movl	(%rdx,%r13), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_6
	jmp	.LBB0_8
	.p2align	4
.LBB0_3:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jae	.LBB0_8
.LBB0_6:
	movslq	%ebp, %r13
	movl	(%r14,%r13,8), %ebp
	cmpl	$0, 4(%r14,%r13,8)
	setne	%r13b
	cmpl	%r9d, %ebp
	setb	%dl
	andb	%r13b, %dl
	cmpb	$1, %dl
	jne	.LBB0_8
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_10
	jmp	.LBB0_11
	.p2align	4
.LBB0_8:
	movl	$-1, %ebp
	movq	$1, 16(%rcx)
	cmpl	%r8d, %ebp
	jae	.LBB0_11
.LBB0_10:
	movslq	%ebp, %rdx
	movl	(%r14,%rdx,8), %ebp
	incl	%ebp
	cmpl	$2, 4(%r14,%rdx,8)
	setae	%dl
	cmpl	%r9d, %ebp
	setb	%r13b
	testb	%r13b, %dl
	je	.LBB0_11
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_14
	jmp	.LBB0_15
	.p2align	4
.LBB0_11:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jae	.LBB0_15
.LBB0_14:
	movslq	%ebp, %rdx
	movl	(%r14,%rdx,8), %ebp
	cmpl	$0, 4(%r14,%rdx,8)
	setne	%dl
	cmpl	%r9d, %ebp
	setb	%r13b
	testb	%r13b, %dl
	je	.LBB0_15
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_18
	jmp	.LBB0_19
	.p2align	4
.LBB0_15:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jae	.LBB0_19
.LBB0_18:
	movslq	%ebp, %rdx
	movl	(%r14,%rdx,8), %ebp
	incl	%ebp
	cmpl	$2, 4(%r14,%rdx,8)
	setae	%dl
	cmpl	%r9d, %ebp
	setb	%r13b
	testb	%r13b, %dl
	je	.LBB0_19
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_22
	jmp	.LBB0_23
	.p2align	4
.LBB0_19:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jae	.LBB0_23
.LBB0_22:
	movslq	%ebp, %rdx
	movl	(%r14,%rdx,8), %ebp
	cmpl	$0, 4(%r14,%rdx,8)
	setne	%dl
	cmpl	%r9d, %ebp
	setb	%r13b
	testb	%r13b, %dl
	je	.LBB0_23
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_26
	jmp	.LBB0_27
	.p2align	4
.LBB0_23:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jae	.LBB0_27
.LBB0_26:
	movslq	%ebp, %rdx
	movl	(%r14,%rdx,8), %ebp
	incl	%ebp
	cmpl	$2, 4(%r14,%rdx,8)
	setae	%dl
	cmpl	%r9d, %ebp
	setb	%r13b
	testb	%r13b, %dl
	je	.LBB0_27
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_30
	jmp	.LBB0_31
	.p2align	4
.LBB0_27:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jae	.LBB0_31
.LBB0_30:
	movslq	%ebp, %rdx
	movl	(%r14,%rdx,8), %ebp
	cmpl	$0, 4(%r14,%rdx,8)
	setne	%dl
	cmpl	%r9d, %ebp
	setb	%r13b
	testb	%r13b, %dl
	je	.LBB0_31
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_34
	jmp	.LBB0_35
	.p2align	4
.LBB0_31:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jae	.LBB0_35
.LBB0_34:
	movslq	%ebp, %rdx
	movl	(%r14,%rdx,8), %ebp
	incl	%ebp
	cmpl	$2, 4(%r14,%rdx,8)
	setae	%dl
	cmpl	%r9d, %ebp
	setb	%r13b
	testb	%r13b, %dl
	je	.LBB0_35
	movslq	%ebp, %rdx
	movl	(%r10,%rdx,4), %ebp
	decl	%ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_39
	jmp	.LBB0_38
	.p2align	4
.LBB0_35:
	movq	$1, 16(%rcx)
	movl	$-1, %ebp
	cmpl	%r8d, %ebp
	jb	.LBB0_39
.LBB0_38:
	movq	$1, 16(%rcx)
	xorl	%ebp, %ebp
	jmp	.LBB0_40
.LBB0_41:
	popq	%rbx
	popq	%r12
	popq	%r13
	popq	%r14
	popq	%r15
	popq	%rbp
.LBB0_42:
	retq
.Lfunc_end0:
	.size	cilgpu_kernel, .Lfunc_end0-cilgpu_kernel

	.section	".note.GNU-stack","",@progbits
