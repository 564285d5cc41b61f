/* Loads each library that it is given, twice over, and says what it can see of FFTW. */
#include <dlfcn.h>
#include <stdio.h>

void fftwf_execute(void) __attribute__((weak));

int main(int count, char **names) {
    for (int round = 0; round < 2; round++) {
        void *libraries[8];
        for (int i = 1; i < count; i++) {
            libraries[i] = dlopen(names[i], (round ? RTLD_NOW : RTLD_LAZY) | RTLD_LOCAL);
            if (!libraries[i]) {
                puts(dlerror());
                return 1;
            }
        }
        for (int i = 1; i < count; i++) {
            ((void (*)(void))dlsym(libraries[i], "work"))();
        }
        printf("%d %d %d %d\n", dlerror() != NULL, fftwf_execute != NULL,
               dlsym(RTLD_DEFAULT, "fftwf_execute") != NULL, dlsym(RTLD_NEXT, "puts") != NULL);
        dlerror();
        for (int i = 1; i < count; i++) {
            dlclose(libraries[i]);
        }
    }
}
