/* bin/PROGRAM of an archive, where make.sh defines PROGRAM as "npuwb" or "npu-workbench". The launcher is linked
 * statically. It starts the real program through the archive's own loader, so the machine's libraries are not used. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { couldNotRun = 2 };

static void fail(const char* subject, const char* problem, const char* remedy) {
    fprintf(stderr, PROGRAM ": %s: %s. %s\n", subject, problem, remedy);
    exit(couldNotRun);
}

static void requireMemory(int granted) {
    if (!granted) {
        fail("starting", strerror(ENOMEM), "Free some memory.");
    }
}

static char* joined(const char* first, const char* second) {
    char* text = NULL;
    requireMemory(asprintf(&text, "%s%s", first, second) >= 0);
    return text;
}

static int isSet(const char* name) {
    const char* value = getenv(name);
    return value != NULL && *value != '\0';
}

/* Sets or removes a variable for our program alone. core/host/process.cpp gives other programs the user's value. */
static void override(const char* name, const char* value) {
    const char* outer = getenv(name);
    requireMemory(setenv(joined("NPUWB_OUTER_", name), outer == NULL ? "" : joined("=", outer), 1) == 0);
    requireMemory((value == NULL ? unsetenv(name) : setenv(name, value, 1)) == 0);
}

/* The folder above this file's. The path that was executed is known even where /proc is not mounted. */
static char* archiveFolder(void) {
    const char* executed = (const char*)getauxval(AT_EXECFN);
    char* folder = realpath(executed, NULL);
    if (folder == NULL) {
        fail(executed, strerror(errno), "Run it by its full path.");
    }
    for (int level = 0; level < 2 && strchr(folder, '/') != NULL; ++level) {
        *strrchr(folder, '/') = '\0';
    }
    /* GCONV_PATH has no way to quote its separator, and the loader expands $ORIGIN or $LIB in a module's path. */
    if (strpbrk(folder, ":$") != NULL) {
        fail(folder, "the path has a colon or a dollar sign", "Move the folder to a path without one.");
    }
    return folder;
}

/* Qt finds the archive's plug-ins and translations through lib/loader/qt.conf, which needs no variable. */
static void prepareWindow(const char* folder) {
    /* These variables name plug-ins of the machine's Qt, or need its OpenGL driver or its version of Fontconfig. */
    const char* hidden[] = {"QT_PLUGIN_PATH",    "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_PLATFORMTHEME",
                            "QT_STYLE_OVERRIDE", "QT_QPA_GENERIC_PLUGINS",      "QT_WAYLAND_SHELL_INTEGRATION",
                            "QT_WIDGETS_RHI",    "QT_WAYLAND_DECORATION",       "FONTCONFIG_SYSROOT"};
    for (size_t i = 0; i < sizeof hidden / sizeof *hidden; ++i) {
        override(hidden[i], NULL);
    }
    if (isSet("QT_QPA_PLATFORM")) {
        /* A desktop may ask for a platform that only its own Qt has, such as dxcb. Qt then tries the next one. */
        override("QT_QPA_PLATFORM", joined(getenv("QT_QPA_PLATFORM"), ";xcb;wayland"));
    } else if (isSet("DISPLAY")) {
        /* X11 comes first. On Wayland, Qt needs OpenGL to draw a title bar, and not every desktop draws one itself. */
        override("QT_QPA_PLATFORM", "xcb;wayland");
    }
    /* Otherwise the IBus plug-in aborts the program on a machine without /etc/machine-id. */
    override("DBUS_FATAL_WARNINGS", "0");
    override("FONTCONFIG_FILE", joined(folder, "/share/fonts/fonts.conf"));
    override("XKB_CONFIG_ROOT", joined(folder, "/share/X11/xkb"));
    override("XLOCALEDIR", joined(folder, "/share/X11/locale"));
}

int main(int argc, char** argv) {
    const char* folder = archiveFolder();
    override("NPUWB_ARCHIVE_BIN", joined(folder, "/bin"));
    override("GCONV_PATH", joined(folder, "/lib/gconv"));
    /* The machine's OpenSSL settings name providers for another version, and preloads are built for another glibc. */
    override("OPENSSL_CONF", "");
    override("LD_PRELOAD", NULL);
    override("LD_AUDIT", NULL);
    if (strcmp(PROGRAM, "npu-workbench") == 0) {
        prepareWindow(folder);
    }

    /* The loader's file has the program's name, because ps and top show that name. --library-path replaces
     * LD_LIBRARY_PATH. With --argv0, Qt looks for qt.conf in the same folder whether or not /proc is mounted. */
    char* loader = joined(folder, "/lib/loader/" PROGRAM);
    char* program = joined(folder, "/lib/" PROGRAM);
    char* start[] = {loader, "--inhibit-cache", "--library-path", "$ORIGIN", "--argv0", loader, program};
    const size_t startCount = sizeof start / sizeof *start;
    char** arguments = calloc(startCount + (size_t)argc + 1, sizeof *arguments);
    requireMemory(arguments != NULL);
    memcpy(arguments, start, sizeof start);
    for (int i = 1; i < argc; ++i) {
        arguments[startCount + (size_t)i - 1] = argv[i];
    }
    execv(arguments[0], arguments);
    fail(loader, strerror(errno), "Keep the unpacked folder whole, and link to bin/" PROGRAM " instead of copying it.");
}
