// Preloaded, it takes from every file system what NFS, Lustre and FUSE ones may lack.
//   POOR_LOCKS   nfs: an exclusive lock needs a descriptor for writing; else there are no locks at all
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(int reason)
{
    errno = reason;
    return -1;
}

int flock(int fd, int operation)
{
    const char *locks = getenv("POOR_LOCKS");
    if (!locks || strcmp(locks, "nfs") != 0)
        return refuse(ENOSYS);
    if (operation & LOCK_EX && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return refuse(EBADF);
    return (int)syscall(SYS_flock, fd, operation);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    return flags ? refuse(EINVAL) : renameat(oldfd, old, newfd, new);
}

int link(const char *from, const char *to)
{
    return refuse(EPERM);
}
