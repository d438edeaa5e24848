// Stands in for a file system that has no locks.
#include <errno.h>

int flock(int descriptor, int operation) {
    errno = ENOSYS;
    return -1;
}
