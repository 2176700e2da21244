#include "compile.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/module.h"

// The files of one compilation, in a folder of their own.
enum { SOURCE, PREPROCESSED, TRANSLATED, IMAGE, LOG, FILE_COUNT };
typedef char path[sizeof DOUBLE_DIR + 32];

// read_file adds a NUL, which size does not count.
static char *read_file(const char *name, size_t *size) {
    struct stat info;
    FILE *file = fopen(name, "rbe");
    if (!file || fstat(fileno(file), &info)) abort();
    char *bytes = zeroed(info.st_size + 1);
    *size = fread(bytes, 1, info.st_size, file);
    fclose(file);
    return bytes;
}

static FILE *create_file(const char *name) {
    FILE *file = fopen(name, "we");
    if (!file) abort();
    return file;
}

static bool run_compiler(const char *const *arguments, const char *log_file, FILE *log) {
    // A test may have emptied the environment, or pointed TMPDIR at nothing.
    char *const environment[] = {"PATH=" DOUBLE_PATH, "TMPDIR=" DOUBLE_DIR, "LC_ALL=C", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_file, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int exit_status = -1, error = posix_spawn(&child, arguments[0], &actions, NULL, (char *const *)arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        fprintf(log, "cannot run %s: %s\n", arguments[0], strerror(error));
        return false;
    }
    TEMP_FAILURE_RETRY(waitpid(child, &exit_status, 0));
    size_t size;
    char *messages = read_file(log_file, &size);
    fputs(messages, log);
    free(messages);
    return exit_status == 0;
}

static void write_source(const struct source *source, const char *name) {
    FILE *file = create_file(name);
    fputs("#line 1 \"", file);
    for (const unsigned char *c = (const unsigned char *)source->name; *c; c++) fprintf(file, "\\%03o", *c);
    fprintf(file, "\"\n%s\n", source->text);
    fclose(file);
}

#define COMMON_ARGUMENTS DOUBLE_CC, "-std=c11", "-fno-diagnostics-show-caret"

static bool preprocess(const struct source *source, path *files, FILE *log) {
    const char *fixed[] = {COMMON_ARGUMENTS, "-E", "-include", DOUBLE_PRELUDE, "-o", files[PREPROCESSED], "-xc", files[SOURCE]};
    size_t fixed_count = sizeof fixed / sizeof *fixed, count = 0;
    while (source->preprocessor_options[count]) count++;
    const char *arguments[fixed_count + count + 1];
    memcpy(arguments, fixed, sizeof fixed);
    memcpy(arguments + fixed_count, source->preprocessor_options, (count + 1) * sizeof *arguments);
    write_source(source, files[SOURCE]);
    return run_compiler(arguments, files[LOG], log);
}

static bool build_image(const struct source *source, path *files, FILE *log) {
    size_t size;
    char *preprocessed = read_file(files[PREPROCESSED], &size);
    FILE *translated = create_file(files[TRANSLATED]);
    translate(preprocessed, source->architecture, translated);
    fclose(translated);
    free(preprocessed);
    // The -Werror options refuse what C lets pass and C++ does not.
    const char *arguments[] = {COMMON_ARGUMENTS, "-O1", "-shared", "-fPIC", "-fvisibility=hidden", "-fgnu89-inline", "-fwrapv",
                               "-Werror=implicit", "-Werror=int-conversion", "-Werror=incompatible-pointer-types",
                               "-o", files[IMAGE], "-xcpp-output", files[TRANSLATED], "-lm", NULL};
    return run_compiler(arguments, files[LOG], log);
}

char *compile(const struct source *source, FILE *log, size_t *size) {
    char folder[] = DOUBLE_DIR "/compile-XXXXXX";
    if (!mkdtemp(folder)) abort();
    path files[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++) snprintf(files[i], sizeof(path), "%s/%d", folder, i);
    char *image = NULL;
    if (preprocess(source, files, log) && build_image(source, files, log)) {
        image = read_file(files[IMAGE], size);
        image_seal(image, *size);
    }
    for (int i = 0; i < FILE_COUNT; i++) unlink(files[i]);
    rmdir(folder);
    return image;
}
