/* Has each row count its allocations and their bytes, which `fmt-profile --no-allocations` needs.
 *
 * Include this in one source file of the program, in C or C++. It defines malloc and its kin, which
 * pass each request on to glibc. So it sees `new` and every library's requests too, and cannot be
 * used with another allocator or with a sanitizer.
 */
#ifndef SIGPROF_ALLOCATIONS_H
#define SIGPROF_ALLOCATIONS_H
#ifndef SIGPROF_OFF

#include <errno.h>
#include <stdlib.h>

#ifndef __GLIBC__
#error "sigprof counts the allocations of C and C++ only with glibc"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN: the names and the signatures are glibc's. */
void sigprof_count_allocation_(size_t bytes);
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

static void sigprof_allocates_(size_t bytes) {
    /* The dynamic linker may allocate while it finds the thread's count. */
    static __thread volatile int is_counting;
    if (!is_counting) {
        is_counting = 1;
        sigprof_count_allocation_(bytes);
        is_counting = 0;
    }
}

void *malloc(size_t bytes) __THROW {
    sigprof_allocates_(bytes);
    return __libc_malloc(bytes);
}

void *calloc(size_t count, size_t size) __THROW {
    sigprof_allocates_(count * size);
    return __libc_calloc(count, size);
}

void *realloc(void *old, size_t bytes) __THROW {
    sigprof_allocates_(bytes);
    return __libc_realloc(old, bytes);
}

void *memalign(size_t alignment, size_t bytes) __THROW {
    sigprof_allocates_(bytes);
    return __libc_memalign(alignment, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes) __THROW { return memalign(alignment, bytes); }

int posix_memalign(void **place, size_t alignment, size_t bytes) __THROW {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    void *const block = memalign(alignment, bytes);
    if (block)
        *place = block;
    return block ? 0 : ENOMEM;
}
/* NOLINTEND */

#ifdef __cplusplus
}
#endif

#endif
#endif
