/* C = A B or A B' for square matrices, through OpenBLAS. */
#include <stdio.h>

enum { ROW_MAJOR = 101, AS_IT_IS = 111, TRANSPOSED = 112 };

void cblas_sgemm(int order, int form_of_a, int form_of_b, int m, int n, int k, float alpha,
                 const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                 int c_stride);
void cblas_dgemm(int order, int form_of_a, int form_of_b, int m, int n, int k, double alpha,
                 const double *a, int a_stride, const double *b, int b_stride, double beta,
                 double *c, int c_stride);
char *openblas_get_config(void);
int openblas_get_num_threads(void);

/* Shows whose kernels it chose: on a processor that it does not know, they may be slow ones. */
__attribute__((constructor)) static void introduce(void)
{
    printf("%s, on %d threads\n", openblas_get_config(), openblas_get_num_threads());
    fflush(stdout);
}

void float_product(int n, int is_transposed, const float *a, const float *b, float *c)
{
    cblas_sgemm(ROW_MAJOR, AS_IT_IS, is_transposed ? TRANSPOSED : AS_IT_IS, n, n, n, 1, a, n, b, n,
                0, c, n);
}

void double_product(int n, int is_transposed, const double *a, const double *b, double *c)
{
    cblas_dgemm(ROW_MAJOR, AS_IT_IS, is_transposed ? TRANSPOSED : AS_IT_IS, n, n, n, 1, a, n, b, n,
                0, c, n);
}
