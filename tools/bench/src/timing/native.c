// native IMAGE [KERNEL A B N REPEATS]...: prints the nanoseconds that each sample takes.
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef void Kernel(void *out, const void *a, const void *b, int n);

static _Alignas(4096) char image[1 << 22];

static long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv) {
  FILE *file = fopen(argv[1], "rb");
  if (!file || !fread(image, 1, sizeof image, file) || !feof(file)) errx(1, "cannot read %s", argv[1]);
  for (char **sample = argv + 2; *sample; sample += 5) {
    Kernel *kernel = (Kernel *)dlsym(RTLD_DEFAULT, sample[0]);
    if (!kernel) errx(1, "%s", dlerror());
    const char *a = image + atoi(sample[1]), *b = image + atoi(sample[2]);
    int n = atoi(sample[3]), repeats = atoi(sample[4]);
    kernel(image, a, b, n);
    long long start = nanoseconds();
    while (repeats--) kernel(image, a, b, n);
    printf("%lld\n", nanoseconds() - start);
  }
}
