/* The single file: unpacks the folder build once, then becomes it. single_file.py supplies payload.h. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A file, or a link whose content is its target, compressed at `offset` in the payload. */
struct entry {
    const char *path;
    mode_t mode;
    unsigned long size, offset, packed;
};
#include "payload.h" /* BUNDLE, payload[] and entries[] */

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define UNUSED_SECONDS (7 * 24 * 3600)
#ifdef __APPLE__
#include <mach-o/dyld.h>
#define ZLIB "/usr/lib/libz.1.dylib"
#else
#define ZLIB "libz.so.1"
#endif

/* Where to unpack, best first. A folder that others share gets the user's id after its name. */
static const struct place {
    const char *variable, *rest;
    bool shared;
} places[] = {
    {"SKIFF_CACHE_DIR", "/bundles", false},
    {"XDG_CACHE_HOME", "/skiff/bundles", false},
    {"HOME", "/.cache/skiff/bundles", false},
    {"TMPDIR", "/skiff-bundles", true},
    {NULL, "/var/tmp/skiff-bundles", true},
    {NULL, "/tmp/skiff-bundles", true},
    {"XDG_RUNTIME_DIR", "/skiff-bundles", true},
    {NULL, "/dev/shm/skiff-bundles", true},
};

static bool locate(const struct place *place, char *path) {
    const char *start = place->variable ? getenv(place->variable) : "";
    if (place->variable && (!start || start[0] != '/' || strlen(start) > PATH_MAX / 2)) return false;
    snprintf(path, PATH_MAX, place->shared ? "%s%s-%u" : "%s%s", start, place->rest, (unsigned)geteuid());
    return true;
}

/* Code is run from here, so nobody else may write to the folder or be able to swap it for another. */
static int open_private(const char *path) {
    struct stat own, parent;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return -1;
    if (!fstat(folder, &own) && own.st_uid == geteuid() && !(own.st_mode & 022) && !fstatat(folder, "..", &parent, 0) &&
        (parent.st_mode & S_ISVTX || ((parent.st_uid == geteuid() || !parent.st_uid) && !(parent.st_mode & 002))))
        return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

static void make_parents(int folder, const char *path) {
    char parent[PATH_MAX];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdirat(folder, parent, 0700);
    }
}

/* Asked of every file at every start, since cleaners of caches and of /tmp delete files one by one. */
static bool is_present(int folder, const struct entry *entry) {
    struct stat found;
    return !fstatat(folder, entry->path, &found, AT_SYMLINK_NOFOLLOW) && (unsigned long)found.st_size == entry->size;
}

static bool write_draft(int folder, const struct entry *entry, const char *content) {
    unlinkat(folder, "draft", 0);
    if (S_ISLNK(entry->mode)) return !symlinkat(content, folder, "draft");
    int file = openat(folder, "draft", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry->mode & 0700);
    if (file < 0) return false;
    unsigned long done = 0;
    for (ssize_t more; done < entry->size && (more = write(file, content + done, entry->size - done)) > 0;) done += more;
    return !close(file) && done == entry->size;
}

/* The file appears whole or not at all. */
static bool unpack_entry(int folder, const struct entry *entry) {
    static int (*uncompress)(char *, unsigned long *, const unsigned char *, unsigned long);
    if (!uncompress) {
        void *zlib = dlopen(ZLIB, RTLD_LAZY);
        if (!zlib || !(uncompress = dlsym(zlib, "uncompress"))) {
            fputs("error: skiff needs the system's zlib (" ZLIB ")\n", stderr);
            exit(1);
        }
    }
    unsigned long size = entry->size;
    char *content = calloc(size + 1, 1);
    if (!content) return false;
    if (uncompress(content, &size, payload + entry->offset, entry->packed) || size != entry->size) {
        fputs("error: this copy of skiff is damaged\nhint: download it again\n", stderr);
        exit(1);
    }
    make_parents(folder, entry->path);
    bool done = write_draft(folder, entry, content) && !renameat(folder, "draft", folder, entry->path);
    free(content);
    return done;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_bundle(const char *path, const char *name) {
    char bundle[2 * PATH_MAX];
    snprintf(bundle, sizeof bundle, "%s/%s", path, name);
    nftw(bundle, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

/* Other versions stay for a week after their last run, for the sessions that they started. */
static void prune(int folder, const char *path) {
    DIR *listing = opendir(path);
    if (!listing) return;
    struct stat found;
    for (struct dirent *each; (each = readdir(listing));)
        if (!strncmp(each->d_name, "skiff-", 6) && !fstatat(folder, each->d_name, &found, AT_SYMLINK_NOFOLLOW) &&
            S_ISDIR(found.st_mode) && time(NULL) - found.st_mtime > UNUSED_SECONDS)
            remove_bundle(path, each->d_name);
    closedir(listing);
}

/* Concurrent first runs take turns, and all but the first find nothing left to do. */
static bool unpack(int folder, const char *path) {
    int lock = openat(folder, "lock", O_RDWR | O_CREAT | O_CLOEXEC, 0700);
    if (lock < 0) return false;
    /* On a noexec mount even a file with the bit set is not executable. */
    bool usable = !faccessat(folder, "lock", X_OK, 0) && !flock(lock, LOCK_EX), done = usable;
    if (usable) prune(folder, path);
    for (size_t at = 0; done && at < COUNT(entries); at++)
        done = is_present(folder, &entries[at]) || unpack_entry(folder, &entries[at]);
    int cause = errno;
    if (usable && !done) { /* give a full disk its space back */
        unlinkat(folder, "draft", 0);
        remove_bundle(path, BUNDLE);
    }
    close(lock);
    errno = cause;
    return done;
}

static bool find_self(char *path) {
#ifdef __APPLE__
    return !_NSGetExecutablePath(path, &(uint32_t){PATH_MAX});
#else
    return readlink("/proc/self/exe", path, PATH_MAX - 1) > 0;
#endif
}

/* Returns only if the place is of no use, with errno saying why. */
static void run_from(const char *path, bool may_unpack, char **argv) {
    char program[2 * PATH_MAX];
    snprintf(program, sizeof program, "%s/%s/skiff", path, BUNDLE);
    if (may_unpack) {
        char inside[2 * PATH_MAX];
        snprintf(inside, sizeof inside, "%s/", path);
        make_parents(AT_FDCWD, inside);
    }
    int folder = open_private(path);
    if (folder < 0) return;
    size_t present = 0;
    while (present < COUNT(entries) && is_present(folder, &entries[present])) present++;
    if (present == COUNT(entries) || (may_unpack && unpack(folder, path))) {
        utimensat(folder, BUNDLE, NULL, 0);
        /* Wrappers that skiff writes name argv[0], which should outlast this version. But where the system
           does not say what is running, the bootloader needs argv[0] to find itself. */
        char own[PATH_MAX] = "";
        argv[0] = find_self(own) ? own : program;
        execv(program, argv);
    }
    int cause = errno;
    close(folder);
    errno = cause;
}

int main(int argc, char **argv) {
    char path[PATH_MAX];
    int causes[COUNT(places)] = {0};
    if (argc < 1) return 2;
    for (int may_unpack = 0; may_unpack <= 1; may_unpack++)
        for (size_t at = 0; at < COUNT(places); at++)
            if (locate(&places[at], path)) {
                run_from(path, may_unpack, argv);
                causes[at] = errno;
            }
    fputs("error: skiff found no private folder in which it can unpack and run itself\n", stderr);
    for (size_t at = 0; at < COUNT(places); at++)
        if (locate(&places[at], path)) fprintf(stderr, "  %s: %s\n", path, strerror(causes[at]));
    fputs("hint: set SKIFF_CACHE_DIR to a writable folder that is not mounted noexec\n", stderr);
    return 1;
}
